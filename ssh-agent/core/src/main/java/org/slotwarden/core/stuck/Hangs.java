package org.slotwarden.core.stuck;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.run.Run;
import org.slotwarden.protocol.model.Finding;

/** Makes findings of all the stuck threads of one machine: one for each job, and one for each other program. */
public final class Hangs {
    /** Driver messages logged more than this long before a hang are not shown with the hang. */
    public static final long MESSAGES_MILLIS = 6 * 3_600_000;

    /** The limit for a live node. A dead disk blocks every service, and a few examples are enough. */
    public static final int MAX_OTHER_PROGRAMS = 12;

    private record Waiter(StuckTask task, Wait waitsIn, boolean behind) {
        static Waiter of(StuckTask task) {
            Wait wait = Wait.of(task.thread(), task.site());
            return new Waiter(task, wait, wait.forAnotherTask());
        }

        /** Null if the stack does not show which subsystem the thread waits in. */
        @Nullable
        WaitCause subsystem() {
            return waitsIn.layer() == WaitCause.Layer.OTHER ? null : waitsIn.cause();
        }
    }

    /** Tasks that wait for a lock, and their head: the only task stuck on something else, and so the likely lock holder. */
    private record Queue(Waiter head, List<Waiter> behind) {}

    private Hangs() {}

    public static List<Finding> of(List<StuckTask> tasks, DriverMessages.Recent messages, int maxOtherPrograms) {
        List<Waiter> all = tasks.stream()
                .map(Waiter::of)
                // Waiting for a file lock is not a hang, however long the lock is held.
                .filter(one ->
                        !(one.task().thread().sleeping() && one.waitsIn().has("fuse_(setlk|file_flock|file_lock)")))
                .toList();
        Map<String, List<Waiter>> groups = new LinkedHashMap<>();
        for (Waiter one : all) {
            Run run = one.task().run();
            groups.computeIfAbsent(
                            run != null
                                    ? "run " + run.id()
                                    : program(one) + " " + one.waitsIn().cause(),
                            key -> new ArrayList<>())
                    .add(one);
        }
        List<Queue> queues = queues(all);
        List<Finding> jobs = new ArrayList<>();
        List<Finding> others = new ArrayList<>();
        for (List<Waiter> group : groups.values()) {
            Waiter shown =
                    group.stream().filter(one -> !one.behind()).findFirst().orElse(group.get(0));
            (shown.task().run() != null ? jobs : others)
                    .add(new StuckVerdict(
                                    shown.task(), shown.waitsIn(), group.size(), sentence(shown, queues), messages)
                            .finding());
        }
        others.sort(Comparator.comparing(
                finding -> !String.valueOf(finding.evidence().get("process")).startsWith("condor_")));
        others.stream().limit(maxOtherPrograms).forEach(jobs::add);
        return jobs;
    }

    /**
     * Whether a thread outside the jobs of a live node is worth a finding. Some drivers keep their daemons in D while
     * they idle in an ioctl, and at any one instant some service is waiting for the local disk.
     */
    public static boolean matters(StuckTask task) {
        Wait wait = Wait.of(task.thread(), task.site());
        if (task.run() != null || task.thread().name().startsWith("condor_") || wait.layer() == WaitCause.Layer.GPU)
            return true;
        if (wait.has("\\w*ioctl\\w*")) return false;
        return task.forMillis() == null
                ? wait.layer() == WaitCause.Layer.NETWORK
                        || wait.layer() == WaitCause.Layer.AUTOMOUNTER
                        || wait.layer() == WaitCause.Layer.FROZEN
                : !task.site().stack().isEmpty() || wait.cause() != null;
    }

    /** Whether the task's stack shows a file system, disk, GPU, memory limit or mmap lock, rather than an ordinary sleep. */
    public static boolean showsHang(StuckTask task) {
        Wait wait = Wait.of(task.thread(), task.site());
        return wait.layer() != WaitCause.Layer.OTHER
                || wait.atLimitWithoutKiller()
                || wait.throttled()
                || wait.mmapLock() != null;
    }

    /** Drops the part after a slash, so that kernel workers count as one program. */
    private static String program(Waiter one) {
        return one.task().thread().name().replaceFirst("/.*", "");
    }

    private static List<Queue> queues(List<Waiter> all) {
        Map<Optional<WaitCause>, List<Waiter>> behind = new LinkedHashMap<>();
        for (Waiter one : all)
            if (one.behind())
                behind.computeIfAbsent(Optional.ofNullable(one.subsystem()), key -> new ArrayList<>())
                        .add(one);
        Map<Waiter, List<Waiter>> byHead = new LinkedHashMap<>();
        behind.forEach((subsystem, waiters) -> {
            List<Waiter> heads = all.stream()
                    .filter(one -> !one.behind() && (subsystem.isEmpty() || subsystem.get() == one.subsystem()))
                    .toList();
            if (heads.size() == 1)
                byHead.computeIfAbsent(heads.get(0), head -> new ArrayList<>()).addAll(waiters);
        });
        return byHead.entrySet().stream()
                .filter(queue -> queue.getValue().size() > 1)
                .map(queue -> new Queue(queue.getKey(), queue.getValue()))
                .toList();
    }

    /** A sentence on which task waits behind which, or "". */
    private static String sentence(Waiter shown, List<Queue> queues) {
        if (shown.task().holder() != null)
            return " The kernel says that its lock is probably held by "
                    + shown.task().holder() + ".";
        for (Queue queue : queues) {
            if (queue.head().equals(shown))
                return " " + queue.behind().size() + " other tasks wait for a lock, probably behind this one.";
            if (queue.behind().contains(shown))
                return " It is one of " + queue.behind().size()
                        + " tasks that wait for a lock, probably behind process "
                        + queue.head().task().name() + ", which is "
                        + requireNonNullElse(queue.head().waitsIn().describe(), "stuck too") + ".";
        }
        return "";
    }
}
