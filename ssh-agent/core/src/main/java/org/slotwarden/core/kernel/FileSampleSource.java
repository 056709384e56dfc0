package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.BlockedThread;
import org.slotwarden.core.sample.JobContainer;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.core.sample.NodeSample;
import org.slotwarden.core.sample.PageCount;
import org.slotwarden.core.sample.Room;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotNaming;
import org.slotwarden.core.sample.SlotSample;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.core.sample.Starter;
import org.slotwarden.core.sample.WaitSite;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.model.NodeMemory;
import org.slotwarden.protocol.model.ProcessReport;
import org.slotwarden.protocol.model.ServiceMemory;
import org.slotwarden.protocol.model.SubCgroupReport;

/** Samples a node, live or captured, from its files. */
public final class FileSampleSource implements SampleSource {
    private final NodeFiles files;
    private volatile NodeFacts facts;
    private final CgroupMounts mounts;
    private final NodeReader node;
    private final CgroupReader cgroups;
    private final SlotFinder finder;
    private final TaskReader tasks;
    private final SlotReader reader;
    private final ContainerNames containers;
    private final ServiceReader services;

    private Map<SlotCgroup, SlotSample> previous = Map.of();
    private @Nullable Long previousOomKills;
    private Map<SlotCgroup, SlotCgroup> foundShells = Map.of();
    private volatile long changes;
    private long changesSeen;
    private boolean placesChanged;
    private volatile Map<String, Long> parentLimits = Map.of();
    /** How much more swap the limits of the jobs' parent cgroups allow. */
    private volatile long parentSwapBytes = Long.MAX_VALUE;

    public FileSampleSource(NodeFiles files, SlotNaming naming) {
        CgroupMounts found = CgroupMounts.find(files, naming);
        this.files = files;
        node = new NodeReader(files);
        facts = node.facts(found);

        mounts = requireNonNullElse(found, CgroupMounts.none(naming));
        cgroups = mounts.version() == 2 ? new CgroupV2Reader(files, mounts) : new CgroupV1Reader(files, mounts);
        finder = new SlotFinder(files, mounts);
        tasks = new TaskReader(files, mounts, cgroups);
        reader = new SlotReader(files, mounts, cgroups, tasks);
        containers = new ContainerNames(naming);
        services = new ServiceReader(files, mounts.memory(), cgroups);
    }

    public CgroupMounts mounts() {
        return mounts;
    }

    /** Whether any cgroup is known to hold slots. Until then, every search covers the whole hierarchy. */
    public boolean hasBase() {
        return !finder.bases().isEmpty();
    }

    /** Inodes, by path, of the cgroups in which a job's cgroup or one of its ancestors may appear. */
    public Map<String, Long> places() {
        return finder.places();
    }

    public ContainerNames containers() {
        return containers;
    }

    /** The slot's shell as of the last sample, or null. */
    public @Nullable Shell shell(SlotCgroup cgroup) {
        return reader.shells().get(cgroup);
    }

    /** Whether the batch system has made a shell's cgroup for this slot, even if no sample includes the shell yet. */
    public boolean hasShellNow(SlotCgroup cgroup) {
        return finder.hasShell(cgroup);
    }

    /** Notes that a cgroup was made or removed in one of the {@link #places}. Returns whether to sample. Thread-safe. */
    public boolean cgroupChanged(String place, String name) {
        SlotFinder.Reach reach = finder.reachAfter(place, name);
        if (reach == SlotFinder.Reach.BASES) cgroupsChanged();
        else if (reach != null) placesChanged();
        return reach != null;
    }

    /** Like {@link #cgroupsChanged}, but the next search covers all {@link #places}, not only the cgroups that hold slots. */
    public synchronized void placesChanged() {
        placesChanged = true;
        cgroupsChanged();
    }

    /**
     * Makes the next sample search for slot cgroups. Call when they may have changed, or when changes cannot be watched. After the
     * first call, samples that are not thorough reuse the known slots until the next call. Thread-safe.
     */
    public synchronized void cgroupsChanged() {
        changes++;
    }

    public long uptimeMillis() {
        return node.uptimeMillis();
    }

    @Override
    public Set<Integer> pids(SlotCgroup cgroup) {
        return reader.members(cgroup).keySet();
    }

    @Override
    public NodeFacts facts() {
        return facts;
    }

    @Override
    public NodeSample sample(boolean thorough) {
        Long bootSeconds = thorough ? node.bootSeconds() : null;
        if (bootSeconds != null) facts = facts.withBoot(bootSeconds * 1000);
        Long oomKills = node.oomKills();
        NodeMemory memory = node.memory();
        boolean swapless = Objects.equals(memory.swapUsedBytes(), 0L);
        boolean killed = !Objects.equals(oomKills, previousOomKills);
        Map<SlotCgroup, SlotSample> slots = new LinkedHashMap<>();
        long changesNow = changes;
        boolean reuseSlots = !thorough && changesNow > 0 && changesNow == changesSeen;
        changesSeen = changesNow;
        Collection<SlotCgroup> found = reuseSlots ? previous.keySet() : find(thorough);
        Map<SlotCgroup, Shell> shellsBefore = reader.shells();
        reader.join(foundShells);
        boolean anyContainer = false;
        for (SlotCgroup cgroup : found) {
            boolean newStatus = thorough || killed || !Objects.equals(shellsBefore.get(cgroup), shell(cgroup));
            SlotSample slot = slot(cgroup, previous.get(cgroup), newStatus, swapless);
            if (slot != null) slots.put(cgroup, slot);
            anyContainer |= cgroup.container() != null;
        }
        if (anyContainer) dropRelays(slots.values());
        if (thorough || previous.isEmpty()) parentLimits = readParentLimits();
        previous = slots;
        previousOomKills = oomKills;
        return new NodeSample(memory, oomKills, List.copyOf(slots.values()));
    }

    private synchronized boolean takePlacesChanged() {
        boolean changed = placesChanged;
        placesChanged = false;
        return changed;
    }

    private List<SlotCgroup> find(boolean thorough) {
        boolean moved = takePlacesChanged();
        SlotFinder.Found found = finder.find(
                thorough ? SlotFinder.Reach.EVERYWHERE : moved ? SlotFinder.Reach.PLACES : SlotFinder.Reach.BASES);
        foundShells = found.shells();
        return Stream.concat(found.slots().stream(), containers.ofJobs(found.containers()).stream())
                .toList();
    }

    /** A Docker job's shell runs in the container, but the relaying sshd can have a slot cgroup, which is not a second job. */
    private static void dropRelays(Collection<SlotSample> slots) {
        Set<Starter> ofContainers = new HashSet<>();
        for (SlotSample slot : slots)
            if (slot.cgroup().container() != null && slot.starter() != null) ofContainers.add(slot.starter());
        slots.removeIf(slot -> slot.cgroup().container() == null && ofContainers.contains(slot.starter()));
    }

    @Override
    public boolean awaitsShell() {
        return foundShells.size() > reader.shells().size();
    }

    /** Null for a container that has outlived its starter, and so no longer belongs to a slot. */
    private @Nullable SlotSample slot(
            SlotCgroup cgroup, @Nullable SlotSample last, boolean thorough, boolean swapless) {
        Starter starter = last == null ? null : last.starter();
        if (last != null
                && starter != null
                && (thorough ? tasks.alive(starter) : files.exists("/proc/" + starter.pid()))) {
            boolean noSwap = swapless && Objects.equals(last.memory().swapBytes(), 0L);
            return new SlotSample(
                    cgroup,
                    true,
                    starter,
                    reader.memory(cgroup, noSwap),
                    thorough || last.status().frozen() ? status(cgroup) : last.status());
        }
        Set<Integer> members = pids(cgroup);
        Starter now = starterOf(cgroup, members);
        if (now == null && cgroup.container() != null) return null;
        return new SlotSample(
                cgroup,
                !members.isEmpty(),
                members.isEmpty() ? null : now,
                reader.memory(cgroup, false),
                status(cgroup));
    }

    /** A container's processes descend from Docker, so the starter is taken from the container's name. */
    private @Nullable Starter starterOf(SlotCgroup cgroup, Set<Integer> members) {
        JobContainer container = cgroup.container();
        return container == null ? tasks.starterOf(members) : tasks.starter(container.starterPid(), members);
    }

    private Map<String, Long> readParentLimits() {
        Map<String, Long> limits = new HashMap<>();
        Set<String> read = new HashSet<>();
        long swapBytes = Long.MAX_VALUE;
        for (String base : finder.bases()) {
            for (String path = base; !path.isEmpty() && read.add(path); path = SlotFinder.parent(path)) {
                KernelLimits set = cgroups.limits(path);
                if (set.memory() != null && set.memory().finite())
                    limits.put(path, set.memory().bytes());
                if (set.swap() != null && set.swap().finite())
                    swapBytes = Math.min(
                            swapBytes,
                            set.swap().bytes()
                                    - requireNonNullElse(cgroups.memory(path).swapBytes(), 0L));
            }
        }
        parentSwapBytes = Math.max(0, swapBytes);
        return limits;
    }

    @Override
    public @Nullable Room room() {
        Room room = node.room();
        for (Map.Entry<String, Long> parent : parentLimits.entrySet()) {
            SlotMemory memory = cgroups.memory(parent.getKey());
            Long left = Numbers.less(parent.getValue(), Numbers.less(memory.chargedBytes(), memory.reclaimableBytes()));
            if (left != null && (room == null || left < room.availableBytes()))
                room = new Room(
                        left,
                        parent.getValue(),
                        room == null ? 0 : room.freeSwapBytes(),
                        room == null ? 0 : room.parkingBytes());
        }
        return room == null || room.parkingBytes() <= parentSwapBytes
                ? room
                : new Room(room.availableBytes(), room.totalBytes(), room.freeSwapBytes(), parentSwapBytes);
    }

    @Override
    public @Nullable SlotMemory memory(SlotCgroup cgroup) {
        SlotMemory memory = reader.memory(cgroup, false);
        // Check the inode after reading, so that the figures cannot belong to the slot's next job.
        return reader.present(cgroup) ? memory : null;
    }

    @Override
    public SlotStatus status(SlotCgroup cgroup) {
        return reader.status(cgroup);
    }

    @Override
    public KernelLimits limits(SlotCgroup cgroup) {
        return cgroups.limits(cgroup.path());
    }

    @Override
    public boolean hasShell(SlotCgroup cgroup) {
        // HTCondor 23 sets no limit on a shell's cgroup, so only the directory shows that there is a shell.
        return files.exists(mounts.memory() + mounts.naming().shellPath(cgroup.path()));
    }

    @Override
    public boolean shellHasOtherLimit(SlotCgroup cgroup, KernelLimits slots) {
        return reader.shellHasOtherLimit(cgroup, slots);
    }

    @Override
    public boolean frozen(SlotCgroup cgroup) {
        return reader.frozen(cgroup);
    }

    @Override
    public boolean alive(Starter starter) {
        return tasks.alive(starter);
    }

    @Override
    public boolean inUse(SlotCgroup cgroup) {
        return starterOf(cgroup, pids(cgroup)) != null;
    }

    @Override
    public @Nullable PageCount countPages(SlotCgroup cgroup) {
        return new ProcessMemory(files).count(pids(cgroup), () -> memory(cgroup));
    }

    @Override
    public List<ProcessReport> processes(@Nullable SlotCgroup cgroup, Set<Integer> astray) {
        return tasks.processes(reader.shownMembers(cgroup, astray));
    }

    @Override
    public SubCgroupReport subCgroup(SlotCgroup cgroup, String path) {
        String whole = reader.subCgroupPath(cgroup, path);
        SlotMemory memory = cgroups.memory(whole);
        return new SubCgroupReport(
                path,
                memory.usedBytes(),
                memory.cacheBytes(),
                memory.swapBytes(),
                cgroups.limits(whole).memory());
    }

    @Override
    public Threads threads(@Nullable SlotCgroup cgroup, Set<Integer> astray, boolean fuseWaits) {
        return tasks.threads(reader.shownMembers(cgroup, astray).keySet(), fuseWaits);
    }

    @Override
    public boolean fuseWaits() {
        return new FuseConnections(files).anyWaiting();
    }

    @Override
    public List<BlockedThread> blockedBesides(Set<Integer> jobPids, boolean fuseWaits) {
        return tasks.blockedBesides(jobPids, fuseWaits);
    }

    @Override
    public boolean usesFuse(Set<Integer> pids, String connection) {
        return pids.stream().limit(256).anyMatch(pid -> new WaitReader(files).uses(pid, connection));
    }

    @Override
    public Map<Integer, Long> freeBytesByNumaNode() {
        return new NodeReader(files).freeBytesByNumaNode();
    }

    @Override
    public @Nullable BlockedThread recheck(BlockedThread thread) {
        BlockedThread now = tasks.blocked(thread.pid(), thread.tid(), thread.sleeping());
        return now != null && now.startTicks() == thread.startTicks() ? now : null;
    }

    @Override
    public WaitSite waitSite(BlockedThread thread) {
        return new WaitReader(files).read(thread);
    }

    @Override
    public List<ServiceMemory> services(List<SlotSample> slots) {
        List<String> jobs = new ArrayList<>();
        for (SlotSample slot : slots) {
            Shell shell = shell(slot.cgroup());
            jobs.add(slot.cgroup().path());
            if (shell != null && shell.beside()) jobs.add(shell.cgroup().path());
        }
        return services.read(jobs);
    }

    @Override
    public @Nullable String whyJobsDependOn(String unit) {
        return new ServiceDuties(files, mounts).of(unit);
    }

    /** The memory of this cgroup alone, without a shell's cgroup beside it. {@link #ownFrozen} also ignores the shell. */
    public SlotMemory ownMemory(SlotCgroup cgroup) {
        return cgroups.memory(cgroup.path());
    }

    public boolean ownFrozen(SlotCgroup cgroup) {
        return cgroups.frozen(cgroup.path());
    }

    /** The memory limit of any cgroup, or null. */
    public @Nullable Limit cgroupLimit(String path) {
        return cgroups.limits(path).memory();
    }

    @Override
    public @Nullable Long cpuMillis(SlotCgroup cgroup) {
        String v1 = mounts.controllers()
                .getOrDefault("cpuacct", mounts.controllers().get("cpu"));
        Long count = mounts.version() == 2
                ? Numbers.value(files.read(mounts.memory() + cgroup.path() + "/cpu.stat"), "usage_usec")
                : v1 == null ? null : Numbers.single(files.read(v1 + cgroup.path() + "/cpuacct.usage"));
        return count == null ? null : count / (mounts.version() == 2 ? 1000 : 1_000_000);
    }
}
