package org.slotwarden.core.condor;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.JobContainer;
import org.slotwarden.core.sample.SlotNaming;

/**
 * Reads the names that HTCondor gives job cgroups: the EXECUTE path with its slashes as underscores, an underscore,
 * and the slot's name. Before 24.8 a cgroup's name has the prefix "condor"; since then, on v2, the suffix ".slice".
 */
public enum SlotNames implements SlotNaming {
    CONDOR;

    private static final Pattern USUAL = Pattern.compile(".*_(slot\\d+(?:_\\d+)?)@.*");
    private static final Pattern OTHER_PREFIX = Pattern.compile(".*_([A-Za-z][A-Za-z0-9-]*?\\d+(?:_\\d+)?)@.*");

    private static final Pattern CONTAINER = Pattern.compile("HTCJob(\\d{1,10})_(\\d{1,10})_(.{0,100})_PID(\\d{1,9})");
    private static final String SLICE = ".slice";
    private static final String SHELL_SLICE = "sshd.slice";

    /** On v2 a name without ".slice" is not a slot: condor_ssh_to_job leaves such a directory beside the job's slice. */
    @Override
    public boolean isSlot(String name, int cgroupVersion) {
        if (name.endsWith(".scope") || name.endsWith(".service")) return false;
        if (name.startsWith("condor_")) return name.indexOf('_', "condor_".length()) > 0;
        return name.startsWith("_") && name.indexOf('_', 1) > 0 && (cgroupVersion == 1 || name.endsWith(SLICE));
    }

    @Override
    public boolean belongsTo(String path, String slotName) {
        return stem(path).endsWith("_" + slotName);
    }

    @Override
    public boolean mayBelongTo(String path, String shortName) {
        return (stem(path) + "@").contains("_" + shortName + "@");
    }

    @Override
    public String guess(String path) {
        String stem = stem(path);
        for (Pattern pattern : List.of(USUAL, OTHER_PREFIX)) {
            Matcher match = pattern.matcher(stem);
            if (match.matches()) return match.group(1);
        }
        return stem.substring(stem.lastIndexOf('_') + 1);
    }

    @Override
    public String shorten(String slotName) {
        int at = slotName.indexOf('@');
        return at > 0 ? slotName.substring(0, at) : slotName;
    }

    @Override
    public @Nullable String slotPath(String path, int cgroupVersion) {
        String prefix = "";
        String parent = "";
        for (String name : path.split("/", -1)) {
            if (name.isEmpty()) continue;
            if (SlotNaming.isForeign(name)) return null;
            if (name.equals(SHELL_SLICE) && isSlot(parent + SLICE, cgroupVersion)) return prefix + SLICE;
            prefix += "/" + name;
            parent = name;
            if (isSlot(name, cgroupVersion)) return prefix;
        }
        return null;
    }

    @Override
    public String shellPath(String slotPath) {
        return slotPath.endsWith(SLICE)
                ? slotPath.substring(0, slotPath.length() - SLICE.length()) + "/" + SHELL_SLICE
                : slotPath + "/sshd";
    }

    @Override
    public @Nullable String leafName(String slotPath) {
        return slotPath.endsWith(SLICE) ? stem(slotPath) + ".scope" : null;
    }

    /** With CGROUP_ALL_DAEMONS, the startd's slice holds a slice for each starter, and each starter's slice holds a base cgroup. */
    @Override
    public boolean mayLeadToSlots(String path) {
        return path.equals("/system.slice")
                || ((path.contains("condor") || path.contains("/STARTD")) && !path.endsWith(".scope"));
    }

    @Override
    public @Nullable JobContainer container(String name) {
        Matcher match = CONTAINER.matcher(name);
        return match.matches()
                ? new JobContainer(
                        match.group(1) + "." + match.group(2), match.group(3), Integer.parseInt(match.group(4)))
                : null;
    }

    private static String stem(String path) {
        return path.substring(path.lastIndexOf('/') + 1, path.length() - (path.endsWith(SLICE) ? SLICE.length() : 0));
    }
}
