package org.slotwarden.core.stuck;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.BlockedThread;
import org.slotwarden.core.sample.Mount;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.core.sample.WaitSite;

class StuckTest {
    private static final Run RUN =
            new Run("r", "slot1_1", null, null, null, SlotMemory.UNKNOWN, SlotStatus.UNKNOWN, 0L, null);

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

    @Test
    void aThrottledThreadMayBeCaughtAwakeButNotForLong() {
        assertThat(stuckAfter(30, second -> second % 6 == 4 ? null : thread("mem_cgroup_handle_over_high", second)))
                .isTrue();
        assertThat(stuckAfter(30, second -> second > 20 ? null : thread("mem_cgroup_handle_over_high", second)))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "mem_cgroup_oom_synchronize, , stuck.oom-wait",
        "__mem_cgroup_handle_over_high, , stuck.throttled",
        "rpc_wait_bit_killable, , stuck.filesystem",
        ", request_wait_answer, stuck.filesystem",
        "percpu_rwsem_wait, vfs_write, stuck.filesystem",
        "percpu_rwsem_wait, cgroup_can_fork, stuck.other",
        "io_schedule, ll_rw_block, stuck.other",
        ", , stuck.other"
    })
    void theWaitDecidesTheKind(String waitChannel, String frame, String kind) {
        assertThat(StuckVerdict.of(
                                RUN,
                                thread(waitChannel, 0),
                                new WaitSite(frame == null ? List.of() : List.of(frame), List.of(), null, false),
                                1,
                                null)
                        .kind())
                .isEqualTo(kind);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "a:/x||(mount /0, server a)",
                "a:/x a:/y||(mount unknown, server a)",
                "a:/x b:/y||(mount unknown)",
                "a:/x b:/y|1|(mount /1, server b)",
                "a:/x b:/y|2|(mount unknown)"
            })
    void aMountOrItsServerIsNamedOnlyWhenCertain(String sources, Integer openOn, String named) {
        List<Mount> mounts = new ArrayList<>();
        for (String source : sources.split(" ", -1)) mounts.add(new Mount("/" + mounts.size(), "nfs4", source));
        mounts.add(new Mount("/", "ext4", "/dev/vda"));
        assertThat(StuckVerdict.of(
                                RUN,
                                thread("rpc_wait_bit_killable", 0),
                                new WaitSite(List.of(), mounts, openOn == null ? null : mounts.get(openOn), false),
                                1,
                                null)
                        .summary())
                .contains("an NFS server " + named);
    }
}
