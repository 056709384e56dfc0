package org.slotwarden.core.inspect;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.oom.KernelRecord;
import org.slotwarden.core.oom.OomLogParser;
import org.slotwarden.core.stuck.DriverMessages;

/** Removes from a node's texts the parts that a capture does not need and that may hold a site's secrets. */
public final class Redaction {
    private static final Pattern LOGIN = Pattern.compile("//[^/ ]*@");

    private Redaction() {}

    /** Audit records, which quote command lines, go to the kernel log when auditd does not run. */
    public static String kernelLog(List<String> lines) {
        return keep(lines.stream(), line -> {
            KernelRecord record = KernelRecord.parse(line);
            return record != null && (OomLogParser.reads(record) || DriverMessages.reads(record));
        });
    }

    public static String config(String dump) {
        return keep(dump.lines(), CondorConfig::bearsOnMemory);
    }

    /** The mount options of a network file system name its user, and its source may be a URL with a password. */
    public static String mounts(String mountinfo) {
        return keep(
                mountinfo
                        .lines()
                        .map(line -> line.contains(" - cgroup")
                                ? line
                                : LOGIN.matcher(line.replaceFirst("( - \\S+ \\S* r[ow]),\\S*$", "$1"))
                                        .replaceAll("//")),
                line -> true);
    }

    private static String keep(Stream<String> lines, Predicate<String> wanted) {
        return lines.filter(wanted).map(line -> line + "\n").collect(joining());
    }
}
