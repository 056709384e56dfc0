package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNullElse;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.Scratch;

/** Reads the state of the node's own disks. It never touches a network file system, which may hang. */
record DiskReader(NodeFiles files) {
    private static final Pattern LOCAL = Pattern.compile("ext[234]|xfs|btrfs|zfs|f2fs|bcachefs|tmpfs|overlay");
    private static final Pattern JOBS_OWN = Pattern.compile("/dir_\\d+(/|$)");
    private static final int MAX_LINKS = 8;

    List<Scratch> scratch(List<String> directories) {
        if (directories.isEmpty()) return List.of();
        MountTable mounts = MountTable.ofNode(files);
        Map<String, Scratch> byMount = new LinkedHashMap<>();
        for (String directory : directories) {
            String real = resolve(mounts, directory, MAX_LINKS);
            MountTable.Entry mount = real == null ? null : mounts.holding(real);
            if (real != null && mount != null && !byMount.containsKey(mount.point()))
                byMount.put(
                        mount.point(), new Scratch(directory, mount.point(), mount.readOnly(), files.diskSpace(real)));
        }
        return List.copyOf(byMount.values());
    }

    /** Resolves symbolic links one at a time, and returns null as soon as the path leaves the local disks. */
    private @Nullable String resolve(MountTable mounts, String path, int linksLeft) {
        String walked = "";
        List<String> names = Stream.of(path.split("/", -1))
                .filter(name -> !name.isEmpty() && !name.equals("."))
                .toList();
        for (int i = 0; i < names.size(); i++) {
            String next = names.get(i).equals("..") ? walked.replaceFirst("/[^/]*$", "") : walked + "/" + names.get(i);
            MountTable.Entry mount = mounts.holding(next);
            if (mount == null || !LOCAL.matcher(mount.type()).matches()) return null;
            String target = files.link(next);
            if (target != null) {
                String rest = String.join("/", names.subList(i + 1, names.size()));
                return linksLeft == 0
                        ? null
                        : resolve(
                                mounts,
                                (target.startsWith("/") ? "" : walked + "/") + target + "/" + rest,
                                linksLeft - 1);
            }
            walked = next;
        }
        return walked;
    }

    /** The mount point of a device such as "sda" or "dm-3", or of one of its partitions. Ignores HTCondor's per-job volumes. */
    @Nullable
    String mountPoint(String device) {
        for (MountTable.Entry mount : MountTable.ofNode(files).entries()) {
            if (!mount.source().startsWith("/dev/")
                    || JOBS_OWN.matcher(mount.point()).find()) continue;
            String place = requireNonNullElse(files.link("/sys/dev/block/" + mount.device()), mount.source());
            if ((place + "/").contains("/" + device + "/")) return mount.point();
        }
        return null;
    }
}
