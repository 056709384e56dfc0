package org.slotwarden.lab.bench;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slotwarden.lab.Await;
import org.slotwarden.protocol.model.Cleanup;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.HeldGroup;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.protocol.wire.Request;

/** Removes a flood of held jobs in batches, beside one condor_rm for all, and times condor_q throughout. */
final class CleanupBench {
    /** SLOTWARDEN_HELD_JOBS sets another size. */
    private static final int JOBS = 20_000;

    private CleanupBench() {}

    static void run(Arena arena) {
        int jobs = Integer.parseInt(requireNonNullElse(System.getenv("SLOTWARDEN_HELD_JOBS"), "" + JOBS));

        String probe = arena.pool().submitHeld("bob", 1);
        Table.header(
                "Removing " + Sizes.count((long) jobs) + " held jobs",
                "Seconds to list",
                "Seconds to clear",
                "condor_q calls",
                "Unanswered",
                "Median ms",
                "Slowest ms");
        arena.pool().stageHeld("alice", jobs);
        long began = System.nanoTime();
        HeldGroup group = arena.agent().ask(new Request.GetHeld(1), HeldGroup[].class)[0];
        long listSeconds = seconds(began);
        if (group.jobs() != jobs) throw new IllegalStateException("listed " + group);
        arena.agent().fix(Fix.of(Fix.REMOVE_HELD, "", group.id()));
        boolean answered = watch(
                arena,
                probe,
                "Slotwarden",
                listSeconds,
                () -> !arena.agent().cleanup().state().equals(Cleanup.RUNNING));
        Table.target("all are gone, and condor_q answered throughout", answered && gone(arena));

        arena.pool().stageHeld("alice", jobs);
        arena.guest().run("systemd-run -q condor_rm -constraint 'Owner == \"alice\"'");
        watch(arena, probe, "One condor_rm", "-", () -> gone(arena));
    }

    private static boolean gone(Arena arena) {
        return arena.guest().succeeds("left=$(timeout 200 condor_q alice -limit 1 -af ProcId) && test -z \"$left\"");
    }

    private static boolean watch(Arena arena, String probe, String name, Object listSeconds, BooleanSupplier finished) {
        long began = System.nanoTime();
        List<Long> millis = new ArrayList<>();
        List<Long> unanswered = new ArrayList<>();
        Await.until("the queue to clear", 4 * 3600, () -> {
            long asked = System.nanoTime();
            boolean answer = arena.guest().succeeds("timeout 200 condor_q " + probe + ".0 -af JobStatus | grep -q 5");
            millis.add(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - asked));
            if (!answer) unanswered.add(asked);
            Await.pause(5000);
            return finished.getAsBoolean();
        });
        Table.row(
                name,
                listSeconds,
                seconds(began),
                millis.size(),
                unanswered.size(),
                Table.percentile(millis, 50),
                Table.percentile(millis, 100));
        return unanswered.isEmpty();
    }

    private static long seconds(long sinceNanos) {
        return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - sinceNanos);
    }
}
