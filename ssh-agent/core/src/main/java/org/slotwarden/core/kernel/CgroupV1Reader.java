package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNullElse;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.protocol.model.KernelLimits;

/** Reads the v1 memory controller, and the freezer cgroup of the same path. */
final class CgroupV1Reader implements CgroupReader {
    private static final String[] KEYS = {
        "total_rss",
        "total_cache",
        "total_shmem",
        "total_dirty",
        "total_writeback",
        "total_active_file",
        "total_inactive_file",
        "total_swap",
        "total_active_anon",
        "total_inactive_anon",
        "total_unevictable"
    };

    private final NodeFiles files;
    private final CgroupMounts mounts;

    CgroupV1Reader(NodeFiles files, CgroupMounts mounts) {
        this.files = files;
        this.mounts = mounts;
    }

    @Override
    public SlotMemory memory(String path) {
        @Nullable Long[] values = Numbers.keyed(read(path, "memory.stat"), KEYS);
        Long fileLists = Numbers.sum(values[5], values[6]);
        // Before Linux 4.12 there is no shmem key. Shared memory is the cache that is not on the file lists.
        Long shared = values[2] != null ? values[2] : Numbers.less(values[1], fileLists);
        Long cache = Numbers.less(values[1], shared);
        long locked = Numbers.lockedFile(
                cache, fileLists, Numbers.sum(values[0], shared), Numbers.sum(values[8], values[9]), values[10]);
        Long kernel = Numbers.single(read(path, "memory.kmem.usage_in_bytes"));
        return new SlotMemory(
                values[0],
                shared,
                Numbers.less(cache, locked),
                Numbers.sum(values[3], values[4]),
                kernel,
                values[7],
                Numbers.single(read(path, "memory.usage_in_bytes")),
                fileLists,
                0,
                Numbers.lazilyFreed(cache, fileLists),
                locked,
                pinnedBytes(kernel));
    }

    /** v1 does not say how much of a cgroup's kernel memory is reclaimable, so subtract all of the node's reclaimable slab. */
    private long pinnedBytes(@Nullable Long kernelBytes) {
        if (kernelBytes == null || kernelBytes <= SlotMemory.USUAL_KERNEL_BYTES) return 0;
        return requireNonNullElse(Numbers.less(kernelBytes, new NodeReader(files).reclaimableSlabBytes()), 0L);
    }

    @Override
    public KernelLimits limits(String path) {
        return new KernelLimits(
                Numbers.limit(read(path, "memory.limit_in_bytes")),
                null,
                Numbers.limit(read(path, "memory.memsw.limit_in_bytes")),
                null);
    }

    @Override
    public SlotStatus status(String path) {
        return new SlotStatus(
                limits(path),
                Numbers.single(read(path, "memory.max_usage_in_bytes")),
                null,
                oomKills(path),
                null,
                null,
                frozen(path));
    }

    /** Sums over sub-cgroups, such as a pilot's payloads, since v1 counts a kill only in the victim's own cgroup. */
    private @Nullable Long oomKills(String path) {
        NodeFiles.Directory directory = files.directory(mounts.memory() + path);
        if (directory == null || !directory.parent())
            return Numbers.value(read(path, "memory.oom_control"), "oom_kill");
        NodeFiles.Below counts =
                files.readBelow(mounts.memory() + path, "memory.oom_control", TaskReader.MAX_SUB_CGROUPS);
        if (!counts.whole()) return null;
        return counts.texts().values().stream()
                .map(text -> Numbers.value(text, "oom_kill"))
                .filter(Objects::nonNull)
                .reduce(Long::sum)
                .orElse(null);
    }

    @Override
    public boolean frozenInD(int pid, int tid) {
        // Check the thread's own freezer cgroup, since a pilot may freeze one payload in a sub-cgroup.
        String own = files.read("/proc/" + pid + "/task/" + tid + "/cgroup");
        String groups = own != null ? own : requireNonNullElse(files.read("/proc/" + pid + "/cgroup"), "");
        return groups.lines()
                .map(line -> line.split(":", 3))
                .anyMatch(fields -> fields.length == 3 && fields[1].contains("freezer") && frozen(fields[2]));
    }

    @Override
    public boolean frozen(String path) {
        String state = mounts.freezer() == null ? null : files.read(mounts.freezer() + path + "/freezer.state");
        return state != null && state.startsWith("FR"); // FROZEN or FREEZING
    }

    private @Nullable String read(String path, String file) {
        return files.read(mounts.memory() + path + "/" + file);
    }
}
