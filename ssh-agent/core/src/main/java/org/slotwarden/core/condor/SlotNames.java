package org.slotwarden.core.condor;

import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the names that HTCondor gives job cgroups: the EXECUTE path with its slashes as underscores, an underscore,
 * and the slot's name. Before 24.8 that has the prefix "condor"; since then, on v2, the suffix ".slice".
 */
public final class SlotNames {
    private static final Pattern USUAL = Pattern.compile(".*_(slot\\d+(?:_\\d+)?)@.*");
    private static final Pattern OTHER_PREFIX = Pattern.compile(".*_([A-Za-z][A-Za-z0-9-]*?\\d+(?:_\\d+)?)@.*");

    /** "slot1_2" before "slot1_10". */
    public static final Comparator<String> ORDER =
            Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

    private SlotNames() {}

    /**
     * Whether a directory has the name of a slot's cgroup. On v2 a bare name is not one: condor_ssh_to_job leaves such
     * a directory beside the job's slice.
     */
    public static boolean isSlot(String name, int cgroupVersion) {
        if (name.endsWith(".scope") || name.endsWith(".service")) return false;
        if (name.startsWith("condor_")) return name.indexOf('_', "condor_".length()) > 0;
        return name.startsWith("_") && name.indexOf('_', 1) > 0 && (cgroupVersion == 1 || name.endsWith(".slice"));
    }

    /** The outermost slot cgroup on a path, or null. Whatever lies below it was named by the job. */
    public static @Nullable String slotPath(String path, int cgroupVersion) {
        StringBuilder prefix = new StringBuilder();
        for (String name : path.split("/", -1)) {
            if (name.isEmpty()) continue;
            if (isForeign(name)) return null;
            prefix.append('/').append(name);
            if (isSlot(name, cgroupVersion)) return prefix.toString();
        }
        return null;
    }

    /** Containers and users' own managers: anything in there can be named like a slot, and none of it is ours. */
    public static boolean isForeign(String name) {
        return name.startsWith("user@")
                || name.startsWith("docker")
                || name.startsWith("libpod")
                || name.startsWith("kubepods")
                || name.startsWith("lxc")
                || name.equals("machine.slice");
    }

    /** Whether this cgroup is that of the slot with this full name, such as "slot1_1@host". */
    public static boolean belongsTo(String path, String slotName) {
        return stem(path).endsWith("_" + slotName);
    }

    /** The same by a short name, which "big_slot1_1" shares with "slot1_1". */
    public static boolean mayBelongTo(String path, String shortName) {
        return (stem(path) + "@").contains("_" + shortName + "@");
    }

    /** The best short name that the path alone gives. The startd's name is better when there is one. */
    public static String guess(String path) {
        String stem = stem(path);
        for (Pattern pattern : List.of(USUAL, OTHER_PREFIX)) {
            Matcher match = pattern.matcher(stem);
            if (match.matches()) return match.group(1);
        }
        return stem.substring(stem.lastIndexOf('_') + 1);
    }

    public static String shorten(String slotName) {
        int at = slotName.indexOf('@');
        return at > 0 ? slotName.substring(0, at) : slotName;
    }

    private static String stem(String path) {
        return path.substring(
                path.lastIndexOf('/') + 1, path.length() - (path.endsWith(".slice") ? ".slice".length() : 0));
    }
}
