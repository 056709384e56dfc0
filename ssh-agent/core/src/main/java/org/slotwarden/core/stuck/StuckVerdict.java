package org.slotwarden.core.stuck;

import java.util.List;
import java.util.Locale;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.BlockedThread;
import org.slotwarden.core.sample.Mount;
import org.slotwarden.core.sample.StackFrame;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.text.Sizes;

/**
 * Says what a blocked thread is waiting for, from its wait channel, its kernel stack and its cgroup.
 *
 * @param threads how many threads of the task's run or program are stuck
 * @param queue a sentence on which task waits behind which, or ""
 */
record StuckVerdict(StuckTask task, Wait waitsIn, int threads, String queue, DriverMessages.Recent messages) {
    private static final String STARTD = "condor_startd";

    static boolean throttled(BlockedThread thread) {
        return thread.waitChannel() != null && thread.waitChannel().contains(Wait.THROTTLE);
    }

    Finding finding() {
        Run run = task.run();
        if (waitsIn.atLimitWithoutKiller()) {
            Finding finding = of(
                    FindingKind.STUCK_OOM_WAIT,
                    ": it reached a memory limit with the kernel's OOM killer switched off. This is not a file system hang.",
                    "Switch the OOM killer back on, after raising the limit if that is below what the job was given.",
                    evidence());
            return run == null ? finding : finding.offering("Release it", run.id());
        }
        if (waitsIn.throttled()) return throttled();
        Finding finding = switch (waitsIn.layer()) {
            case GPU -> gpu();
            case OTHER -> other();
            default -> fileSystem();
        };
        Mount mount = waitsIn.mount();
        if (waitsIn.cause() == WaitCause.FUSE && mount != null && mount.fuseConnection() != null)
            return finding.withFix(
                    Fix.of(FindingKind.ACTION_ABORT_FUSE.action(), "Abort the connection", mount.fuseConnection()));
        // Closing the node needs a responsive startd.
        return run == null && task.thread().name().equals(STARTD) ? finding : finding.offering("Close the node", null);
    }

    private Finding throttled() {
        Run run = task.run();
        Limit high = run == null ? null : run.status().limits().high();
        boolean onSlot = high != null && high.finite();
        return of(
                        FindingKind.STUCK_THROTTLED,
                        ": the kernel is throttling it for being over memory.high.",
                        onSlot
                                ? "Lift the slot's memory.high."
                                : run == null
                                        ? "Look for MemoryHigh= on its service or slice, or for memory.high on its cgroup."
                                        : "Its slot has none. Look for MemoryHigh= on condor.service or its slice, or for one that the job set on a sub-cgroup.",
                        evidence().with("highBytes", high != null && onSlot ? high.bytes() : null))
                .withFix(onSlot && run != null ? Fix.of(Fix.LIFT_THROTTLE, "Lift the throttle", run.id()) : null);
    }

    private Finding gpu() {
        List<String> xids = waitsIn.cause() == WaitCause.NVIDIA ? messages.xids() : List.of();
        return of(
                FindingKind.STUCK_GPU,
                where()
                        + (xids.isEmpty()
                                ? ""
                                : " The driver has logged: "
                                        + String.join("; ", xids).replaceFirst("\\.$", "") + ".")
                        + extraSentences(),
                "Close the node. Once its other jobs are done, reset the GPU, or reboot if that hangs too."
                        + (xids.isEmpty() ? "" : " NVIDIA's list of Xid errors says whether the hardware is at fault."),
                evidence().with("xids", xids.isEmpty() ? null : xids));
    }

    private Finding mmapLock(boolean own) {
        return of(
                FindingKind.STUCK_OTHER,
                where()
                        + (own
                                ? " It waits for its own process's mmap lock, which another thread holds."
                                : " It waits for another process's mmap lock, which it needs to read that process's command line or memory.")
                        + extraSentences(),
                own
                        ? "Look at the stacks of the process's other threads, in /proc/PID/task/*/stack, for the one that is stuck on something else."
                        : "Look for that process: one of its threads is stuck or busy while it holds the lock. ps -eLo pid,stat,wchan:32,comm lists threads without taking the lock.",
                evidence().with("waitsFor", "mmap_lock"));
    }

    private Finding other() {
        Wait.MmapLock lock = waitsIn.mmapLock();
        if (lock != null) return mmapLock(lock == Wait.MmapLock.OWN);
        Mount openOn = task.site().openOn();
        return of(
                FindingKind.STUCK_OTHER,
                where() + extraSentences(),
                waitsIn.cause() == WaitCause.RECLAIM
                        ? "The node, or the cgroup, is short of memory that can be freed. See what holds it."
                        : waitsIn.cause() == WaitCause.FREEZER
                                ? "Find what froze its cgroup, and thaw it."
                                : task.site().killPending()
                                        ? "No signal can end it. If what it waits for never comes, close the node and reboot it once the other jobs are done."
                                        : "See its stack for what it waits for. Close the node if more jobs hang there.",
                evidence().with("mount", openOn == null ? null : openOn.point()));
    }

    private Finding fileSystem() {
        Mount mount = waitsIn.mount();
        List<String> silent = waitsIn.cause() == WaitCause.NFS ? messages.silentServers() : List.of();
        return of(
                FindingKind.STUCK_FILESYSTEM,
                where()
                        + (silent.isEmpty()
                                ? ""
                                : " The kernel log says that " + String.join(" and ", silent) + " did not respond.")
                        + (waitsIn.inReclaim()
                                ? " It came there while the kernel was freeing memory."
                                : " Memory is not the cause.")
                        + extraSentences(),
                fileSystemRemedy(),
                evidence()
                        .with("mount", mount == null ? null : mount.point())
                        .with("server", waitsIn.server())
                        .with(Finding.SITE_MOUNT, waitsIn.onSiteMount() ? true : null));
    }

    private String fileSystemRemedy() {
        if (waitsIn.cause() == WaitCause.FROZEN)
            return "Thaw it with fsfreeze -u. SIGKILL cannot help; short of that, only a reboot will.";
        if (waitsIn.cause() == WaitCause.FUSE)
            return "See whether the mount's daemon is alive and reaches its servers. If it hangs for good, abort its connection and mount it again.";
        if (waitsIn.layer() == WaitCause.Layer.AUTOMOUNTER)
            return "See whether the automount daemon is alive, and whether its maps and the server of the mount that it is making answer. Close the node until then.";
        if (waitsIn.layer() != WaitCause.Layer.NETWORK)
            return "Look in the kernel log for errors of the disk, and at how busy it is. Close the node until it answers.";
        if (task.site().killPending())
            return "Bring the file system back. If it will not come back, only a reboot frees the slot.";
        return "Bring the file system back, and close the node until then. "
                + (waitsIn.within(3, "\\w*killable\\w*")
                        ? "SIGKILL should end this wait, but the job may hang again as it closes its files."
                        : "SIGKILL may do nothing; if so, only a reboot frees the slot.");
    }

    private String where() {
        String described = waitsIn.describe();
        return described == null ? "; the kernel does not say where." : ", " + described + ".";
    }

    private String extraSentences() {
        boolean outside = task.run() == null;
        return queue
                + (task.site().killPending() ? " It has been sent SIGKILL, with no effect." : "")
                + (outside && threads > 1 ? " " + threads + " threads of this name are stuck." : "")
                + (outside && task.thread().name().equals(STARTD)
                        ? " While the startd hangs, no job can start or be ended on this node."
                        : "");
    }

    private Evidence evidence() {
        BlockedThread thread = task.thread();
        List<StackFrame> stack = task.site().stack();
        return new Evidence()
                .with("pid", thread.pid() == 0 ? null : thread.pid())
                .with("tid", thread.pid() == 0 ? null : thread.tid())
                .with("process", thread.pid() == 0 ? null : thread.name())
                .with("threads", threads)
                .with("waitChannel", thread.waitChannel())
                .with(
                        "waitsFor",
                        waitsIn.cause() == null || waitsIn.cause().words.isEmpty()
                                ? null
                                : waitsIn.cause().name().toLowerCase(Locale.ROOT))
                .with(
                        "stack",
                        stack.isEmpty()
                                ? null
                                : stack.stream().map(StackFrame::function).toList());
    }

    private Finding of(FindingKind kind, String verdict, String remedy, Evidence evidence) {
        Long forMillis = task.forMillis();
        String summary = (task.thread().pid() == 0 ? "The task with this stack" : "Process " + task.name())
                + (task.thread().pid() == 0
                        ? " is blocked"
                        : forMillis == null
                                ? " is in D state"
                                : (task.thread().sleeping() ? " has not moved for " : " has been in D state for ")
                                        + Sizes.duration(forMillis))
                + verdict;
        Run run = task.run();
        return run != null
                ? run.finding(kind, summary, remedy, evidence.build())
                : kind.of(
                        summary,
                        remedy,
                        evidence.with(Finding.ABOUT, task.thread().name()).build());
    }
}
