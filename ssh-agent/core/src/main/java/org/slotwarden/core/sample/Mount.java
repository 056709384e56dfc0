package org.slotwarden.core.sample;

import org.jspecify.annotations.Nullable;

/** A mounted file system, as mountinfo gives it. Knowing this much never touches it. */
public record Mount(String point, String type, String source) {
    /** The server of a network file system, or null. */
    public @Nullable String server() {
        int path = source.indexOf(":/");
        if (path > 0 && (type.startsWith("nfs") || type.equals("lustre") || type.equals("ceph")))
            return source.substring(0, path);
        return source.startsWith("//") ? source.substring(2).replaceFirst("/.*", "") : null;
    }
}
