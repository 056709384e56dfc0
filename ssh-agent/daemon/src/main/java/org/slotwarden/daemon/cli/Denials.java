package org.slotwarden.daemon.cli;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Recent SELinux denials that involve the agent or its files. */
record Denials(List<String> lines) {
    static final String AUDIT_LOG = "/var/log/audit/audit.log";
    private static final long RECENT_SECONDS = 86_400;
    private static final Pattern DENIAL = Pattern.compile("audit\\((\\d{1,12})\\.[\\d:]+\\):.*?avc: +denied +(\\{.*)");
    /** An audit record often names a file without its directory. */
    private static final Pattern OURS =
            Pattern.compile("slotwarden|\"(holds\\.conf|htcondor\\.conf|health\\.ad|(watch|admin)\\.sock)\"");

    /** @param log lines of the audit log, or of the kernel's, where denials go when auditd does not run */
    static Denials in(Stream<String> log, long nowMillis) {
        return new Denials(log.map(DENIAL::matcher)
                .filter(Matcher::find)
                .filter(denial -> nowMillis / 1000 - Long.parseLong(denial.group(1)) < RECENT_SECONDS)
                .map(denial -> denial.group(2))
                .filter(text -> OURS.matcher(text).find() && !text.contains("permissive=1"))
                .toList());
    }
}
