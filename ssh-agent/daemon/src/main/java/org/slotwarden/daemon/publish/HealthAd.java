package org.slotwarden.daemon.publish;

import static java.util.stream.Collectors.joining;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.HealthCron;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.HealthAttributes;
import org.slotwarden.protocol.model.NodeMemory;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.wire.Wire;

/** The health attributes, as a STARTD_CRON job prints them. No text in them comes from a job. */
final class HealthAd {
    private static final int MAX_KINDS = 6;

    /** Long enough for the cron job to run once. */
    private static final long NEWS_MILLIS = HealthCron.PERIOD_SECONDS * 1500L;

    private String verdict = "";
    private long changedMillis;

    String text(Snapshot snapshot, long steadyMillis) {
        List<Finding> findings = snapshot.findings().stream()
                .sorted(Comparator.comparing(Finding::severity).reversed())
                .toList();
        String now = line(HealthAttributes.MODE, snapshot.mode())
                + line(
                        HealthAttributes.WORST,
                        findings.isEmpty() ? "none" : findings.get(0).severity().label())
                + line(
                        HealthAttributes.KINDS,
                        findings.stream()
                                .filter(finding -> finding.severity() != Severity.ADVICE)
                                .map(Finding::kind)
                                .distinct()
                                .limit(MAX_KINDS)
                                .collect(joining(",")));
        if (!now.equals(verdict)) changedMillis = steadyMillis;
        verdict = now;
        NodeMemory memory = snapshot.node().memory();
        return now
                + line(HealthAttributes.VERSION, Wire.RELEASE)
                + line(HealthAttributes.AT, snapshot.atMillis() / 1000)
                + line(HealthAttributes.JOBS, snapshot.runs().size())
                + line(HealthAttributes.TOTAL_MIB, memory.totalBytes() == null ? null : memory.totalBytes() / MIB)
                + line(
                        HealthAttributes.AVAILABLE_MIB,
                        memory.availableBytes() == null ? null : memory.availableBytes() / MIB)
                // Otherwise the collector hears at the startd's next update, which may be five minutes away.
                + (steadyMillis - changedMillis < NEWS_MILLIS ? "- update:true\n" : "");
    }

    private static String line(String name, @Nullable Object value) {
        return name + " = " + (value == null ? "undefined" : value instanceof String ? "\"" + value + "\"" : value)
                + "\n";
    }
}
