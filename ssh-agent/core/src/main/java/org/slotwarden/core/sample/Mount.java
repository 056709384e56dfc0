package org.slotwarden.core.sample;

import org.jspecify.annotations.Nullable;

/**
 * A mounted file system, as mountinfo gives it. Reading these fields never touches the file system.
 *
 * @param device such as "0:52"
 * @param bySite whether root is known to have made the mount for the whole node, as opposed to a user's or a job's own mount
 */
public record Mount(String point, String type, String source, String device, boolean bySite) {
    /** Stands for the mount point of a file system that is in use and no longer mounted, as after umount -l. */
    public static final String DETACHED = "(detached)";

    public static Mount detachedFuse(String connection) {
        long device = Long.parseLong(connection);
        return new Mount(DETACHED, "fuse", "", (device >> 20) + ":" + (device & 0xfffff), false);
    }

    /** The mount's directory name in /sys/fs/fuse/connections, or null if the mount is not FUSE. */
    public @Nullable String fuseConnection() {
        if (!type.matches("fuse(blk)?(\\..*)?") || !device.matches("\\d{1,4}:\\d{1,7}")) return null;
        int colon = device.indexOf(':');
        return Long.toString(
                Long.parseLong(device.substring(0, colon)) << 20 | Long.parseLong(device.substring(colon + 1)));
    }

    /** The server of a network file system, or null. */
    public @Nullable String server() {
        int path = source.indexOf(":/");
        if (path > 0 && (type.startsWith("nfs") || type.equals("lustre") || type.equals("ceph")))
            return source.substring(0, path);
        return source.startsWith("//") ? source.substring(2).replaceFirst("/.*", "") : null;
    }
}
