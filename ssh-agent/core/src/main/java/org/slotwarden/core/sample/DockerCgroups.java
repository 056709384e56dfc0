package org.slotwarden.core.sample;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the names of Docker's cgroups: "docker-ID.scope" with its systemd driver, and "ID" with its cgroupfs driver. */
public final class DockerCgroups {
    /** Where the cgroupfs driver puts containers' cgroups. */
    public static final String PARENT = "/docker";

    private static final int ID_CHARS = 64;
    private static final Pattern NAME = Pattern.compile("docker-([0-9a-f]{64})\\.scope|([0-9a-f]{64})");

    private DockerCgroups() {}

    /** The id of the container whose own cgroup this is, or null. */
    public static @Nullable String idOf(String path) {
        int from = path.lastIndexOf('/') + 1;
        if (path.length() - from < ID_CHARS) return null;
        Matcher match = NAME.matcher(path.substring(from));
        return !match.matches() ? null : match.group(match.group(1) != null ? 1 : 2);
    }

    /** The outermost container's cgroup on a path, or null. */
    public static @Nullable String containerPath(String path) {
        String prefix = "";
        for (String name : path.split("/", -1)) {
            if (name.isEmpty()) continue;
            prefix += "/" + name;
            if (idOf(name) != null) return prefix;
            if (SlotNaming.isForeign(name) && !prefix.equals(PARENT)) return null;
        }
        return null;
    }
}
