package org.slotwarden.core.sample;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.ProcessReport;
import org.slotwarden.protocol.model.ServiceMemory;
import org.slotwarden.protocol.model.SubCgroupReport;

/** The source of samples. Call {@link #sample} from one thread only; other methods are thread-safe unless noted. */
public interface SampleSource {
    NodeFacts facts();

    /**
     * Reads the node and every slot's memory.
     *
     * @param thorough whether to search the whole hierarchy for slots and reread each slot's status; otherwise slots and statuses
     *     are reused unless there is a sign of change
     */
    NodeSample sample(boolean thorough);

    /** Whether the last sample saw a shell's cgroup that was not yet ready to join its slot. Call from the sampling thread. */
    default boolean awaitsShell() {
        return false;
    }

    /** A slot's memory now, or null if that cgroup is gone. */
    @Nullable
    SlotMemory memory(SlotCgroup cgroup);

    SlotStatus status(SlotCgroup cgroup);

    /** The limits of the slot's own cgroup. Limits written to a slot are also written to its shell. */
    KernelLimits limits(SlotCgroup cgroup);

    /** Whether someone has a shell in the slot, as in an interactive job. */
    default boolean hasShell(SlotCgroup cgroup) {
        return false;
    }

    /** Whether the slot has a shell whose memory limit differs from the given one, as a new shell's does. */
    default boolean shellHasOtherLimit(SlotCgroup cgroup, KernelLimits slots) {
        return false;
    }

    /** The cgroup's CPU time; null if the kernel does not count it. */
    @Nullable
    Long cpuMillis(SlotCgroup cgroup);

    boolean frozen(SlotCgroup cgroup);

    boolean alive(Starter starter);

    /** Whether the cgroup holds a job of any live starter. */
    boolean inUse(SlotCgroup cgroup);

    /** Null if unknown. Call rarely: each process stalls while the kernel walks its pages. */
    @Nullable
    PageCount countPages(SlotCgroup cgroup);

    @Nullable
    Room room();

    Set<Integer> pids(SlotCgroup cgroup);

    /** A bounded list of a run's processes: those in its cgroup, and those that have left it. */
    List<ProcessReport> processes(@Nullable SlotCgroup cgroup, Set<Integer> astray);

    /** @param path below the slot's cgroup, as a process report gives it */
    SubCgroupReport subCgroup(SlotCgroup cgroup, String path);

    /**
     * Finds the blocked threads of a run's processes, inside or outside its cgroup.
     *
     * @param fuseWaits whether to include threads that sleep until a FUSE daemon answers
     */
    Threads threads(@Nullable SlotCgroup cgroup, Set<Integer> astray, boolean fuseWaits);

    /** Finds the blocked threads of all processes other than {@code jobPids}. */
    List<BlockedThread> blockedBesides(Set<Integer> jobPids, boolean fuseWaits);

    /** Whether any FUSE daemon has a request to answer. */
    boolean fuseWaits();

    /** Whether one of these processes has a file of this FUSE connection open or mapped. */
    boolean usesFuse(Set<Integer> pids, String connection);

    /** @param pids the slot's processes */
    record Threads(Set<Integer> pids, List<BlockedThread> blocked) {}

    /** The same thread now, or null if it is no longer blocked. */
    @Nullable
    BlockedThread recheck(BlockedThread thread);

    /** Can block in the kernel, so is never part of a sample. */
    WaitSite waitSite(BlockedThread thread);

    /** Empty where the kernel does not say. */
    Map<Integer, Long> freeBytesByNumaNode();

    /** Largest first. */
    List<ServiceMemory> services(List<SlotSample> slots);

    /** Why jobs would suffer if a systemd unit were killed, as the end of a sentence that begins with the unit; or null. */
    @Nullable
    String whyJobsDependOn(String unit);
}
