package org.slotwarden.core.stuck;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.BlockedThread;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotStatus;

class StuckTest {
    private static final Run RUN =
            new Run("r", "slot1_1", null, null, null, SlotMemory.UNKNOWN, SlotStatus.UNKNOWN, 0L);

    private static BlockedThread thread(String waitChannel, long switches) {
        return new BlockedThread(1, 1, 1, "job", waitChannel, switches);
    }

    private static boolean stuckAfter(long seconds, LongFunction<BlockedThread> at) {
        StuckTracker tracker = new StuckTracker();
        tracker.found("r", at.apply(0), 0);
        boolean stuck = false;
        for (long second = 2; second <= seconds; second += 2) {
            BlockedThread now = at.apply(second);
            stuck = !tracker.recheck(thread -> now, Set.of("r"), second * 1000).isEmpty();
        }
        return stuck;
    }

    @Test
    void onlyAThreadThatNeverRunsIsStuck() {
        assertThat(stuckAfter(28, second -> thread("io_schedule", 5))).isFalse();
        assertThat(stuckAfter(30, second -> thread("io_schedule", 5))).isTrue();
        assertThat(stuckAfter(300, second -> thread("io_schedule", second))).isFalse();
        assertThat(stuckAfter(30, second -> thread("mem_cgroup_handle_over_high", second)))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "mem_cgroup_oom_synchronize, , stuck.oom-wait",
        "__mem_cgroup_handle_over_high, , stuck.throttled",
        "rpc_wait_bit_killable, , stuck.filesystem",
        ", request_wait_answer, stuck.filesystem",
        "percpu_rwsem_wait, vfs_write, stuck.filesystem",
        "percpu_rwsem_wait, cgroup_can_fork, stuck.other",
        ", , stuck.other"
    })
    void theWaitDecidesTheKind(String waitChannel, String frame, String kind) {
        assertThat(StuckVerdict.of(RUN, thread(waitChannel, 0), frame == null ? List.of() : List.of(frame), 1, null)
                        .kind())
                .isEqualTo(kind);
    }
}
