package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.BlockedThread;
import org.slotwarden.core.sample.Mount;
import org.slotwarden.core.sample.StackFrame;
import org.slotwarden.core.sample.WaitSite;

/** Finds where a blocked thread waits, from /proc alone: touching the hung file system would hang the agent too. */
record WaitReader(NodeFiles files) {
    /** System calls whose first argument is an open file. The stack names them alike on every architecture. */
    private static final Pattern ON_OPEN_FILE = Pattern.compile(
            "(ksys|__(x64|arm64|do|se)_sys|[Ss]y[Ss])_(p?read|p?write|fsync|fdatasync|ftruncate|fallocate|newfstat|fstatfs|getdents|flock|lseek)(v2?|64)?");

    private static final Pattern CALL = Pattern.compile("\\d+ 0x(\\p{XDigit}{1,7}) .*", Pattern.DOTALL);
    private static final Pattern KILL_PENDING =
            Pattern.compile("(?m)^(?:Sig|Shd)Pnd:\\s*\\p{XDigit}*[13579bdf]\\p{XDigit}{2}$");
    /** A line of /proc/fs/nfsfs/volumes: version, server, port, device, and more. */
    private static final Pattern NFS_VOLUME = Pattern.compile("(?m)^v\\d +\\S+ +\\S+ +(\\d+:\\d+) ");

    private static final int MAX_OPEN_FILES = 1024;
    private static final int MAX_KEPT_CHARS = 32 << 10;

    WaitSite read(BlockedThread thread) {
        String task = "/proc/" + thread.pid() + "/task/" + thread.tid();
        List<StackFrame> stack = text(task + "/stack")
                .lines()
                .map(StackFrame::parse)
                .filter(Objects::nonNull)
                .limit(32)
                .toList();
        Map<Long, Mount> mounts = mounts(thread.pid());
        Matcher call = CALL.matcher(
                stack.stream().map(StackFrame::function).anyMatch(ON_OPEN_FILE.asMatchPredicate())
                        ? text(task + "/syscall")
                        : "");
        Long mountId = call.matches()
                ? Numbers.value(files.read(task + "/fdinfo/" + Integer.parseInt(call.group(1), 16)), "mnt_id:")
                : null;
        return new WaitSite(
                stack,
                representatives(withDetached(mounts.values())),
                mountId == null ? null : mounts.get(mountId),
                KILL_PENDING.matcher(text(task + "/status")).find());
    }

    /** Whether a process has a file of this FUSE connection open or mapped. */
    boolean uses(int pid, String connection) {
        String process = "/proc/" + pid;
        Map<Long, Mount> mounts = mounts(pid);
        mounts.values().removeIf(mount -> !connection.equals(mount.fuseConnection()));
        long device = Long.parseLong(connection);
        return files.names(process + "/fdinfo").stream()
                        .limit(MAX_OPEN_FILES)
                        .anyMatch(fd ->
                                mounts.containsKey(Numbers.value(files.read(process + "/fdinfo/" + fd), "mnt_id:")))
                || Pattern.compile("(?m)^\\S+ \\S+ \\S+ %02x:%02x ".formatted(device >> 20, device & 0xfffff))
                        .matcher(text(process + "/maps"))
                        .find();
    }

    /** Adds mounts detached by umount -l, which are in no mountinfo. Otherwise a healthy mount could be the only suspect. */
    private Collection<Mount> withDetached(Collection<Mount> mounted) {
        if (mounted.isEmpty()) return mounted;
        Set<String> devices = mounted.stream().map(Mount::device).collect(toSet());
        Stream<Mount> nfs = NFS_VOLUME
                .matcher(text("/proc/fs/nfsfs/volumes"))
                .results()
                .map(volume -> new Mount(Mount.DETACHED, "nfs", "", volume.group(1), true));
        Stream<Mount> detached = Stream.concat(
                        new FuseConnections(files).waiting().map(Mount::detachedFuse), nfs)
                .filter(mount -> !devices.contains(mount.device()));
        return Stream.concat(mounted.stream(), detached).toList();
    }

    /**
     * Bounds the list, since a job can make many mounts and the list is kept while the job waits. Two mounts per type and server
     * are enough. Keeps every FUSE connection with a waiting request, for {@link WaitSite#narrowedBy} to narrow down.
     */
    private List<Mount> representatives(Collection<Mount> all) {
        Map<String, Integer> seen = new HashMap<>();
        List<Mount> kept = new ArrayList<>();
        Set<String> connections = new HashSet<>();
        for (Mount mount : new LinkedHashSet<>(all)) {
            String connection = mount.fuseConnection();
            if (connection != null
                    && (!connections.add(connection)
                            || Objects.equals(new FuseConnections(files).waiting(connection), 0L))) continue;
            if (connection != null || seen.merge(mount.type() + " " + mount.server(), 1, Integer::sum) <= 2)
                kept.add(mount);
        }
        return kept.stream().mapToInt(mount -> mount.toString().length()).sum() > MAX_KEPT_CHARS
                ? List.of()
                : List.copyOf(kept);
    }

    private Map<Long, Mount> mounts(int pid) {
        return MountTable.of(files, pid).byId(MountTable.ofNode(files));
    }

    private String text(String path) {
        return requireNonNullElse(files.read(path), "");
    }
}
