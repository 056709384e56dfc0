package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.Mount;

/** The mounts that one process sees, from its mountinfo. Reading that touches no file system. */
record MountTable(List<Entry> entries) {
    private static final Pattern OCTAL = Pattern.compile("\\\\([0-3][0-7]{2})");
    private static final Pattern READ_ONLY = Pattern.compile("(^|,)(emergency_)?ro(,|$)");
    private static final Pattern USERS_FUSE = Pattern.compile("(^|,)user_id=[1-9]");
    private static final int MAX_MOUNTS = 4096;

    /** @param options those of the mount, and then those of its file system */
    record Entry(long id, String device, String point, String type, String source, String options) {
        boolean readOnly() {
            return READ_ONLY.matcher(options).find();
        }
    }

    /** The node's own mounts. The agent's sandbox gives it others. */
    static MountTable ofNode(NodeFiles files) {
        return of(files, 1);
    }

    /** Each line: id parent device root mount-point options [tags] - type source super-options. */
    static MountTable of(NodeFiles files, int pid) {
        List<Entry> entries = new ArrayList<>();
        for (String line : requireNonNullElse(files.read("/proc/" + pid + "/mountinfo"), "")
                .split("\n", -1)) {
            String[] halves = line.split(" - ", 2);
            String[] mount = halves[0].split(" ", -1);
            String[] type = halves[halves.length - 1].split(" ", -1);
            Long id = Numbers.single(mount[0]);
            if (id == null || mount.length <= 4 || type.length <= 1) continue;
            String options = (mount.length > 5 ? mount[5] : "") + "," + (type.length > 2 ? type[2] : "");
            entries.add(new Entry(id, mount[2], unescape(mount[4]), type[0], unescape(type[1]), options));
        }
        // From part of the list, the one mount of a type could not be told.
        return new MountTable(entries.size() > MAX_MOUNTS ? List.of() : entries);
    }

    /** A FUSE mount that a job makes in its own namespace shows as root's there, so the node's table decides. */
    Map<Long, Mount> byId(MountTable node) {
        Set<String> sites = node.entries.stream()
                .filter(entry -> !USERS_FUSE.matcher(entry.options()).find())
                .map(Entry::device)
                .collect(toSet());
        Map<Long, Mount> mounts = new LinkedHashMap<>();
        for (Entry entry : entries)
            mounts.put(
                    entry.id(),
                    new Mount(
                            entry.point(),
                            entry.type(),
                            entry.source(),
                            entry.device(),
                            sites.contains(entry.device())));
        return mounts;
    }

    /** The mount that holds a path which has no links in it, or null. A later mount covers an earlier one. */
    @Nullable
    Entry holding(String path) {
        Entry found = null;
        for (Entry entry : entries) {
            boolean holds = entry.point().equals("/") || (path + "/").startsWith(entry.point() + "/");
            if (holds
                    && (found == null || entry.point().length() >= found.point().length())) found = entry;
        }
        return found;
    }

    private static String unescape(String text) {
        return OCTAL.matcher(text)
                .replaceAll(code -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 8))));
    }
}
