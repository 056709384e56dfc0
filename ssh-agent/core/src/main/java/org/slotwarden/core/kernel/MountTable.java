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

/** The mounts that one process sees. Reading its mountinfo touches no mounted file system. */
record MountTable(List<Entry> entries) {
    private static final Pattern OCTAL = Pattern.compile("\\\\([0-3][0-7]{2})");
    private static final Pattern READ_ONLY = Pattern.compile("(^|,)(emergency_)?ro(,|$)");
    private static final Pattern USERS_FUSE = Pattern.compile("(^|,)user_id=[1-9]");
    private static final int MAX_MOUNTS = 4096;

    /** @param options the mount's options, followed by the file system's */
    record Entry(long id, String device, String point, String type, String source, String options) {
        boolean readOnly() {
            return READ_ONLY.matcher(options).find();
        }
    }

    /** The mounts as pid 1 sees them. The agent's sandbox has different mounts. */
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
        // Drop an oversized list whole: in a truncated list, a mount could wrongly seem the only one of its type.
        return new MountTable(entries.size() > MAX_MOUNTS ? List.of() : entries);
    }

    /** Takes {@code bySite} from the node's table, since a job's own FUSE mount shows as root's in the job's namespace. */
    Map<Long, Mount> byId(MountTable node) {
        Set<String> siteDevices = node.entries.stream()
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
                            siteDevices.contains(entry.device())));
        return mounts;
    }

    /** The mount that holds a path, or null. The path must have no symbolic links. A later mount covers an earlier one. */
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
