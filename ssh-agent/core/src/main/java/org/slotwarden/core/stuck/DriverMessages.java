package org.slotwarden.core.stuck;

import static java.util.Objects.requireNonNullElse;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slotwarden.core.oom.KernelRecord;

/** Keeps driver messages that are relevant to a hang: GPU errors and unresponsive NFS servers. Thread-safe. */
public final class DriverMessages {
    private static final int MAX_XIDS = 3;
    private static final int MAX_SERVERS = 16;
    private static final Pattern XID = Pattern.compile("NVRM: (Xid \\([^)]{1,60}\\): \\d{1,4})(,.{0,160})?.*");
    private static final Pattern SERVER = Pattern.compile("(?:nfs|lockd): server (\\S{1,255}) (OK|not responding).*");

    /** The latest line for each GPU and Xid number. */
    private final Map<String, KernelRecord> xids = new LinkedHashMap<>();

    private final Map<String, Long> silentSinceMillis = new LinkedHashMap<>();

    /** @param xids the last few, oldest first */
    public record Recent(List<String> xids, List<String> silentServers) {
        public static final Recent NONE = new Recent(List.of(), List.of());
    }

    public static boolean reads(KernelRecord record) {
        return XID.matcher(record.text()).matches()
                || SERVER.matcher(record.text()).matches();
    }

    public synchronized void accept(KernelRecord record) {
        Matcher match = XID.matcher(record.text());
        if (match.matches()) {
            xids.remove(match.group(1));
            // Keep the first error, which is the most informative.
            if (xids.size() == MAX_XIDS) xids.remove(List.copyOf(xids.keySet()).get(1));
            xids.put(
                    match.group(1),
                    new KernelRecord(
                            record.seq(),
                            record.uptimeMillis(),
                            match.group(1) + requireNonNullElse(match.group(2), "")));
        } else if (match.usePattern(SERVER).matches()) {
            silentSinceMillis.remove(match.group(1));
            if (silentSinceMillis.size() == MAX_SERVERS)
                silentSinceMillis.remove(silentSinceMillis.keySet().iterator().next());
            if (!match.group(2).equals("OK")) silentSinceMillis.put(match.group(1), record.uptimeMillis());
        }
    }

    public synchronized Recent since(long uptimeMillis) {
        return new Recent(
                xids.values().stream()
                        .filter(line -> line.uptimeMillis() >= uptimeMillis)
                        .map(line -> KernelRecord.unescape(line.text()))
                        .toList(),
                silentSinceMillis.entrySet().stream()
                        .filter(server -> server.getValue() >= uptimeMillis)
                        .map(Map.Entry::getKey)
                        .toList());
    }
}
