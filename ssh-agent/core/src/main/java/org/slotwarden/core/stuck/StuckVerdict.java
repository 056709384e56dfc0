package org.slotwarden.core.stuck;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.BlockedThread;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Sizes;

/** Says what a blocked thread is waiting for, from its wait channel and kernel stack. */
public final class StuckVerdict {
    private static final String THROTTLE = "mem_cgroup_handle_over_high";

    /** Function name prefixes. A file system that a thread merely writes to is not named: only where it waits. */
    private static final List<Map.Entry<String, Pattern>> FILE_SYSTEMS = List.of(
            Map.entry("an NFS server", Pattern.compile("_*(nfs\\d?|rpc)_.*")),
            Map.entry("Lustre", Pattern.compile("(ptlrpc|ldlm|osc|mdc|lov|ll|vvp)_.*|cl_sync_io_wait")),
            Map.entry("Ceph", Pattern.compile("_*ceph_.*")),
            Map.entry("a FUSE file system such as CVMFS", Pattern.compile("_*fuse_.*|request_wait_answer")),
            Map.entry("a frozen file system", Pattern.compile("__sb_start_write|sb_start_write")));

    private static final Pattern FILE_WRITE =
            Pattern.compile("(vfs|ksys)_writev?|mnt_want_write.*|.*page_mkwrite|vfs_fallocate|do_sys_ftruncate");

    private StuckVerdict() {}

    static boolean throttled(BlockedThread thread) {
        return thread.waitChannel() != null && thread.waitChannel().contains(THROTTLE);
    }

    /**
     * @param threads how many of the run's threads are stuck
     * @param forMillis how long, or null when only one instant was seen
     */
    public static Finding of(Run run, BlockedThread thread, List<String> stack, int threads, @Nullable Long forMillis) {
        List<String> frames = new ArrayList<>(stack);
        if (thread.waitChannel() != null) frames.add(0, thread.waitChannel());
        String who = "Process " + thread.pid() + " (" + thread.name() + ")"
                + (run.job() == null
                        ? " in " + run.slot()
                        : " of job " + run.job().id())
                + (forMillis == null ? " is in D state" : " has been in D state for " + Sizes.duration(forMillis));
        Map<String, Object> evidence = new Evidence()
                .with("pid", thread.pid())
                .with("tid", thread.tid())
                .with("process", thread.name())
                .with("threads", threads)
                .with("waitChannel", thread.waitChannel())
                .with("stack", stack.isEmpty() ? null : stack)
                .build();
        if (frames.stream().anyMatch(frame -> frame.startsWith("mem_cgroup_oom_synchronize"))) {
            return run.finding(
                    "stuck.oom-wait",
                    Severity.CRITICAL,
                    who
                            + ": it reached a memory limit with the kernel's OOM killer switched off. This is not a file system hang.",
                    "Raise the limit, or write 0 to the cgroup's memory.oom_control to let the kernel end it.",
                    evidence);
        }
        if (frames.stream().anyMatch(frame -> frame.contains(THROTTLE))) {
            return run.finding(
                    "stuck.throttled",
                    Severity.WARNING,
                    who + ": the kernel is throttling it for being over memory.high.",
                    "Write max to the cgroup's memory.high.",
                    evidence);
        }
        String fileSystem = fileSystem(frames);
        if (fileSystem != null) {
            return run.finding(
                    "stuck.filesystem",
                    Severity.WARNING,
                    who + ", waiting for " + fileSystem + ". Memory is not the cause.",
                    "Bring the file system back. Until then SIGKILL may do nothing.",
                    evidence);
        }
        return run.finding(
                "stuck.other",
                Severity.WARNING,
                who
                        + (thread.waitChannel() == null
                                ? "; the kernel does not say where."
                                : ", in " + thread.waitChannel() + "."),
                null,
                evidence);
    }

    private static @Nullable String fileSystem(List<String> frames) {
        for (String frame : frames) {
            for (Map.Entry<String, Pattern> known : FILE_SYSTEMS)
                if (known.getValue().matcher(frame).matches()) return known.getKey();
        }
        // Other locks wait in percpu_rwsem_wait too; under a write it is the one that fsfreeze takes.
        boolean frozen = !frames.isEmpty()
                && frames.get(0).startsWith("percpu_rwsem_wait")
                && frames.stream()
                        .limit(5)
                        .anyMatch(frame -> FILE_WRITE.matcher(frame).matches());
        return frozen ? "a frozen file system" : null;
    }
}
