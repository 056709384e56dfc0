package org.slotwarden.core.stuck;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.BlockedThread;
import org.slotwarden.core.sample.Mount;
import org.slotwarden.core.sample.StackFrame;
import org.slotwarden.core.sample.WaitSite;

/**
 * What one kernel stack is waiting for. The innermost recognised frame decides; outer frames are only its callers.
 *
 * @param module the kernel module that the thread waits in, if {@link WaitCause} does not list the module
 * @param candidates the mounts that the thread may be waiting for
 */
record Wait(
        List<StackFrame> frames,
        @Nullable WaitCause cause,
        @Nullable String module,
        List<Mount> candidates) {
    static final String THROTTLE = "mem_cgroup_handle_over_high";

    private static final Pattern SCHEDULER = Pattern.compile("_*(switch_to|schedule|io_schedule)\\w*|context_switch");
    private static final Pattern LOCK = Pattern.compile(
            "_*(call_)?(rwsem_down|mutex_lock|rt_mutex|down)\\w*|d_alloc_parallel|os_acquire_\\w+|kernel_clone|wait_for_vfork_done");
    private static final Pattern FILE_WRITE = Pattern.compile(
            "(vfs|ksys)_writev?|_*sb_start_\\w+|mnt_want_write.*|.*page_mkwrite|vfs_fallocate|do_sys_ftruncate|xfs_trans_alloc");

    private static final Pattern RW_LOCK =
            Pattern.compile("\\w*(rwsem_down|down_read|down_write|mmap_(read|write)_lock)\\w*");
    private static final Pattern OTHERS_MEMORY = Pattern.compile(
            "_*access_(remote|process)_vm|proc_pid_cmdline(_read)?|get_(mm_)?cmdline|environ_read|m_start|show_smaps_rollup|process_vm_rw\\w*");
    private static final Pattern OWN_MEMORY = Pattern.compile(
            "_*do_page_fault|do_user_addr_fault|lock_mm_and_find_vma|vm_mmap_pgoff|_*vm_munmap|do_mprotect_pkey|exit_mm");

    /** Whether a thread waits for its own process's mmap lock or for another process's. */
    enum MmapLock {
        OWN,
        ANOTHERS
    }

    static Wait of(BlockedThread thread, WaitSite site) {
        List<StackFrame> frames = new ArrayList<>(site.stack());
        String channel = thread.waitChannel();
        if (channel != null
                && frames.stream().noneMatch(frame -> frame.function().equals(channel)))
            frames.add(0, new StackFrame(channel, null));
        while (frames.size() > 1
                && SCHEDULER.matcher(frames.get(0).plainFunction()).matches()) frames.remove(0);
        Wait unknown = new Wait(frames, null, null, List.of());
        // Other locks also wait in percpu_rwsem_wait; under a file write, the lock is fsfreeze's.
        if (unknown.within(2, "percpu_rwsem_wait|_*percpu_down_read|rwsem_down_read_failed")
                && unknown.within(5, unknown.within(1, "percpu_rwsem_wait") ? FILE_WRITE.pattern() : "_*sb_start_\\w+"))
            return on(frames, WaitCause.FROZEN, site);
        for (StackFrame frame : frames) {
            WaitCause cause = WaitCause.of(frame);
            if (cause != null) return on(frames, cause, site);
            String module = frame.module();
            if (module != null && !WaitCause.HELPERS.matcher(module).matches())
                return new Wait(
                        frames,
                        null,
                        module,
                        candidates(site, mount -> mount.type().equals(module)));
        }
        return unknown;
    }

    private static Wait on(List<StackFrame> frames, WaitCause cause, WaitSite site) {
        return new Wait(frames, cause, null, candidates(site, cause::fits));
    }

    /** A call on one file can wait for another file system, as when the call's buffer is mapped from there. */
    private static List<Mount> candidates(WaitSite site, Predicate<Mount> fits) {
        return site.openOn() != null && fits.test(site.openOn())
                ? List.of(site.openOn())
                : site.mounts().stream().filter(fits).distinct().toList();
    }

    /** A module that {@link WaitCause} does not list counts as a network file system if a mount's type has the module's name. */
    WaitCause.Layer layer() {
        return cause != null ? cause.layer : candidates.isEmpty() ? WaitCause.Layer.OTHER : WaitCause.Layer.NETWORK;
    }

    boolean within(int innermost, String functions) {
        Pattern wanted = Pattern.compile(functions);
        return frames.stream()
                .limit(innermost)
                .anyMatch(frame -> wanted.matcher(frame.plainFunction()).matches());
    }

    boolean has(String functions) {
        return within(frames.size(), functions);
    }

    /** Whether the thread waits for something that another task holds. */
    boolean forAnotherTask() {
        return cause != WaitCause.FROZEN && within(1, LOCK.pattern());
    }

    /** Null if the wait is not for an mmap lock. A wait channel or /proc/PID/stack may omit the lock's own frames. */
    @Nullable
    MmapLock mmapLock() {
        String taker = frames.stream()
                .map(StackFrame::plainFunction)
                .dropWhile(RW_LOCK.asMatchPredicate().or(SCHEDULER.asMatchPredicate()))
                .findFirst()
                .orElse("");
        if (OTHERS_MEMORY.matcher(taker).matches()) return MmapLock.ANOTHERS;
        return within(1, RW_LOCK.pattern()) && OWN_MEMORY.matcher(taker).matches() ? MmapLock.OWN : null;
    }

    /** In older kernels mem_cgroup_oom_synchronize both runs the OOM killer and waits when the killer is disabled. */
    boolean atLimitWithoutKiller() {
        return has("mem_cgroup_oom_synchronize") && !has("mem_cgroup_out_of_memory|oom_kill_process");
    }

    boolean throttled() {
        return has("_*" + THROTTLE);
    }

    /** Whether the stack is inside memory reclaim. */
    boolean inReclaim() {
        return frames.stream().anyMatch(frame -> WaitCause.of(frame) == WaitCause.RECLAIM);
    }

    @Nullable
    Mount mount() {
        return candidates.size() == 1 ? candidates.get(0) : null;
    }

    /** Whether the wait is for a network file system that the site mounted. FUSE is the only kind that a user can mount. */
    boolean onSiteMount() {
        if (cause == WaitCause.FUSE)
            return !candidates.isEmpty() && candidates.stream().allMatch(Mount::bySite);
        return layer() == WaitCause.Layer.NETWORK || layer() == WaitCause.Layer.AUTOMOUNTER;
    }

    /** The server that all candidate mounts share, or null. */
    @Nullable
    String server() {
        Set<String> servers = new HashSet<>();
        candidates.forEach(mount -> servers.add(requireNonNullElse(mount.server(), "")));
        return servers.size() == 1 && !servers.contains("") ? servers.iterator().next() : null;
    }

    /** Such as "waiting for Lustre (mount /data)", or "in do_exit"; null if nothing is known. */
    @Nullable
    String describe() {
        String where = frames.isEmpty() ? null : "in " + frames.get(0).function();
        if (layer() == WaitCause.Layer.OTHER && (cause == null || cause.words.isEmpty()))
            return module == null ? where : where + ", called by the kernel module " + module;
        String what = "waiting for " + (cause == null ? "the file system " + module : cause.words);
        Mount mount = mount();
        return switch (layer()) {
            case BLOCK, GPU, OTHER -> what;
            default ->
                what + " (" + (mount == null ? "mount unknown" : "mount " + mount.point())
                        + (server() == null ? "" : ", server " + server()) + ")";
        };
    }
}
