package org.slotwarden.core.health;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.oom.KernelRecord;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Severity;

/** Keeps the disk, file system and memory errors that the kernel has logged lately. Safe for any thread. */
public final class KernelErrors {
    /** An error counts for this long. A closed node does no work, and so logs no further errors. */
    private static final long RECENT_MILLIS = 3_600_000;

    private static final int MAX_SOURCES = 32;
    private static final int MAX_LINE_CHARS = 200;

    private enum Type {
        FILE_SYSTEM(
                "(?:EXT[234]-fs error \\(device |BTRFS(?::| ) ?(?:error|critical) \\(device |Aborting journal on device )([\\w-]+?)(?:-8)?(?:[ ).]|$)"),
        XFS(
                "XFS \\(([\\w-]+)\\): .{0,120}?(?i:corruption|I/O error|CRC error|shutting down filesystem|has been shut down)"),
        /** A device may refuse to discard or to write zeroes, and no data is lost. */
        BLOCK(
                "(?:\\w+: )?(?:I/O|critical \\w+|timeout|device offline) error, dev ([\\w-]+), sector \\d++(?!.*(?:DISCARD|WRITE_ZEROES))"),
        UNCORRECTED(
                "(?:Memory failure|MCE):? 0x\\p{XDigit}+: |MCE: Killing |mce: Uncorrected hardware memory error|EDAC .{0,20}MC\\d+: \\d+ UE "),
        CORRECTED("EDAC .{0,20}MC\\d+: \\d+ CE ");

        private final Pattern line;

        Type(String line) {
            this.line = Pattern.compile(line);
        }
    }

    /** @param device empty for memory */
    private record Source(Type type, String device) {}

    private record Errors(long lines, long lastMillis, String firstLine) {}

    private final Map<Source, Errors> bySource = new LinkedHashMap<>();

    public synchronized void accept(KernelRecord record) {
        for (Type type : Type.values()) {
            Matcher match = type.line.matcher(record.text());
            if (!match.lookingAt()) continue;
            Source source = new Source(type, match.groupCount() == 0 ? "" : match.group(1));
            // Ignore these devices: a job can mount a damaged image of its own, and removable drives are often empty.
            if (source.device().matches("(loop|sr|fd|nbd|z?ram)\\d.*")) return;
            String line = KernelRecord.unescape(record.text());
            Errors before = bySource.remove(source);
            if (bySource.size() == MAX_SOURCES)
                bySource.remove(bySource.keySet().iterator().next());
            bySource.put(
                    source,
                    before == null || record.uptimeMillis() - before.lastMillis() > RECENT_MILLIS
                            ? new Errors(
                                    1,
                                    record.uptimeMillis(),
                                    line.substring(0, Math.min(line.length(), MAX_LINE_CHARS)))
                            : new Errors(before.lines() + 1, record.uptimeMillis(), before.firstLine()));
            return;
        }
    }

    /** @param mountPoint maps a device such as "sda1" to the mount point of the node's own file system on it, or to null */
    public List<Finding> findings(long uptimeMillis, Function<String, @Nullable String> mountPoint) {
        Map<Source, Errors> recent;
        synchronized (this) {
            bySource.values().removeIf(errors -> uptimeMillis - errors.lastMillis() > RECENT_MILLIS);
            recent = new LinkedHashMap<>(bySource);
        }
        List<Finding> findings = new ArrayList<>();
        recent.forEach((source, errors) -> {
            String mount = source.device().isEmpty() ? null : mountPoint.apply(source.device());
            switch (source.type()) {
                case UNCORRECTED -> findings.add(uncorrected(errors));
                case CORRECTED -> findings.add(corrected(errors));
                case BLOCK -> findings.add(disk(source, mount, errors));
                case FILE_SYSTEM, XFS -> {
                    if (mount != null) findings.add(fileSystem(source, mount, errors));
                }
            }
        });
        return findings;
    }

    private static Finding uncorrected(Errors errors) {
        return critical(
                FindingKind.NODE_MEMORY_ERRORS,
                "The node's memory has errors that the hardware could not correct. Jobs that touch those pages are killed.",
                "Close the node. Find the faulty module with ras-mc-ctl or in the service processor's log, and replace it.",
                evidence("uncorrected", errors),
                errors);
    }

    private static Finding corrected(Errors errors) {
        return FindingKind.NODE_MEMORY_ERRORS.of(
                Severity.ADVICE,
                "The hardware has corrected memory errors, which harms no job." + quote(errors),
                "If this goes on, plan to replace the module that the line names.",
                evidence("corrected", errors).build());
    }

    private static Finding fileSystem(Source source, String mount, Errors errors) {
        return critical(
                FindingKind.NODE_DISK_ERRORS,
                "The file system on " + source.device() + " (mount " + mount + ") has errors.",
                "Close the node. Once its jobs are done, check the disk with smartctl, and repair the file system.",
                evidence("file system on " + source.device(), errors).with("mount", mount),
                errors);
    }

    /** RAID and multipath hide a device's errors from jobs. If errors do get through, the file system logs errors of its own. */
    private static Finding disk(Source source, @Nullable String mount, Errors errors) {
        String summary = "The disk " + source.device() + " has failed to read or write.";
        Evidence evidence = evidence(source.device(), errors).with("mount", mount);
        return mount == null
                ? FindingKind.NODE_DISK_ERRORS.of(
                        Severity.ADVICE,
                        summary + " No file system is mounted directly from it, so jobs may not notice."
                                + quote(errors),
                        "Check it with smartctl, and check any RAID array or multipath device that it is part of.",
                        evidence.build())
                : critical(
                        FindingKind.NODE_DISK_ERRORS,
                        summary + " It holds " + mount + ".",
                        "Close the node. Check the disk with smartctl, and replace it if it is failing.",
                        evidence,
                        errors);
    }

    private static Finding critical(FindingKind kind, String verdict, String remedy, Evidence evidence, Errors errors) {
        return kind.of(Severity.CRITICAL, verdict + quote(errors), remedy, evidence.build())
                .offering("Close the node", null);
    }

    private static Evidence evidence(String about, Errors errors) {
        return new Evidence().with(Finding.ABOUT, about).with("lines", errors.lines());
    }

    private static String quote(Errors errors) {
        return " The kernel logged: " + errors.firstLine();
    }
}
