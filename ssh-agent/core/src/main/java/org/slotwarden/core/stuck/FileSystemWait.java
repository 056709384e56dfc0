package org.slotwarden.core.stuck;

import static java.util.Objects.requireNonNullElse;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.Mount;
import org.slotwarden.core.sample.WaitSite;

/**
 * A wait for a file system.
 *
 * @param candidates the mounts that it can be
 */
record FileSystemWait(String what, List<Mount> candidates) {
    static final String FROZEN = "a frozen file system";

    /** @param functions a file system that a thread merely writes to is not named: only where it waits */
    private record Kind(String what, Pattern functions, Pattern types) {
        Kind(String what, String functions, String types) {
            this(what, Pattern.compile(functions), Pattern.compile(types));
        }
    }

    private static final Kind FREEZE =
            new Kind(FROZEN, "__sb_start_write|sb_start_write", "ext[234]|xfs|btrfs|f2fs|gfs2");
    private static final List<Kind> KINDS = List.of(
            new Kind("an NFS server", "_*(nfs\\d?|rpc)_.*", "nfs4?"),
            new Kind("Lustre", "(?!ll_rw_block)(ptlrpc|ldlm|osc|mdc|lov|ll|vvp)_.*|cl_sync_io_wait", "lustre"),
            new Kind("Ceph", "_*ceph_.*", "ceph"),
            new Kind("a FUSE file system such as CVMFS", "_*fuse_.*|request_wait_answer", "fuse(blk)?(\\..*)?"),
            FREEZE);
    private static final Pattern FILE_WRITE =
            Pattern.compile("(vfs|ksys)_writev?|mnt_want_write.*|.*page_mkwrite|vfs_fallocate|do_sys_ftruncate");

    static @Nullable FileSystemWait of(List<String> frames, WaitSite site) {
        Kind kind = kind(frames);
        if (kind == null) return null;
        Predicate<Mount> fits = mount -> kind.types().matcher(mount.type()).matches();
        // A call on one file can wait for another, as when its buffer is mapped from there.
        if (site.openOn() != null && fits.test(site.openOn()))
            return new FileSystemWait(kind.what(), List.of(site.openOn()));
        return new FileSystemWait(
                kind.what(), site.mounts().stream().filter(fits).distinct().toList());
    }

    private static @Nullable Kind kind(List<String> frames) {
        for (String frame : frames) {
            for (Kind kind : KINDS) if (kind.functions().matcher(frame).matches()) return kind;
        }
        // Other locks wait in percpu_rwsem_wait too; under a write it is the one that fsfreeze takes.
        boolean frozen = !frames.isEmpty()
                && frames.get(0).startsWith("percpu_rwsem_wait")
                && frames.stream().limit(5).anyMatch(FILE_WRITE.asMatchPredicate());
        return frozen ? FREEZE : null;
    }

    @Nullable
    String mount() {
        return candidates.size() == 1 ? candidates.get(0).point() : null;
    }

    /** Known even among several mounts, if they all have one. */
    @Nullable
    String server() {
        Set<String> servers = new HashSet<>();
        candidates.forEach(mount -> servers.add(requireNonNullElse(mount.server(), "")));
        return servers.size() == 1 && !servers.contains("") ? servers.iterator().next() : null;
    }

    String describe() {
        return what + " (" + (mount() == null ? "mount unknown" : "mount " + mount())
                + (server() == null ? "" : ", server " + server()) + ")";
    }
}
