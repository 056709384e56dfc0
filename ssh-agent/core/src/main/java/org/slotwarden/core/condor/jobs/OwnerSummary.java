package org.slotwarden.core.condor.jobs;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.slotwarden.core.sizing.Advice;
import org.slotwarden.core.sizing.Sizing;
import org.slotwarden.protocol.model.ClassPeaks;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.wire.Wire;

/** One owner's recent jobs, by class. */
public record OwnerSummary(String owner, JobHistory history, List<ClassPeaks> classes, List<Advice> advice) {
    private static final int MAX_CLASSES = 30;

    public static OwnerSummary of(String owner, JobHistory history) {
        List<ClassPeaks> classes = history.classes();
        return new OwnerSummary(
                owner,
                history,
                classes.stream()
                        .sorted(Comparator.comparingLong(Sizing::jobs).reversed())
                        .toList(),
                Sizing.advise(classes));
    }

    private static long largestMiB(ClassPeaks one) {
        return one.bins().stream()
                .filter(bin -> !bin.stopped())
                .mapToLong(ClassPeaks.Bin::peakMiB)
                .max()
                .orElse(0);
    }

    private static long stoppedJobs(ClassPeaks one) {
        return one.bins().stream()
                .filter(ClassPeaks.Bin::stopped)
                .mapToLong(ClassPeaks.Bin::jobs)
                .sum();
    }

    private Optional<Advice> adviceFor(ClassPeaks one) {
        return advice.stream().filter(given -> given.peaks().equals(one)).findFirst();
    }

    public String text() {
        if (history.jobs() == 0) return "This submit node has no held or ended job of " + owner + ".\n";
        String row = "%-32.32s %6s %6s %12s %13s %14s %12s\n";
        StringBuilder text = new StringBuilder(
                        "The last " + Amounts.count(history.jobs(), "job") + " of " + owner + ":\n\n")
                .append(row.formatted("Class", "Jobs", "Cores", "Request", "Largest peak", "Out of memory", "Advised"));
        for (ClassPeaks one : classes.subList(0, Math.min(MAX_CLASSES, classes.size())))
            text.append(row.formatted(
                    Printable.of(requireNonNullElse(one.name(), "unnamed jobs")),
                    Sizing.jobs(one),
                    one.cores(),
                    Amounts.mib(one.bins().get(0).requestMiB()),
                    largestMiB(one) == 0 ? "-" : Amounts.mib(largestMiB(one)),
                    stoppedJobs(one),
                    adviceFor(one).map(given -> Amounts.mib(given.requestMiB())).orElse("-")));
        if (classes.size() > MAX_CLASSES)
            text.append("There are " + (classes.size() - MAX_CLASSES) + " smaller classes.\n");
        text.append("\nA class gets advice when " + Sizing.MIN_JOBS
                + " of its jobs have finished, and a change would help.\n");
        history.warnings().forEach(warning -> text.append(warning).append('\n'));
        advice.forEach(one -> text.append("\n----\n").append(OwnerNote.of(one, history.submitLines())));
        return text.toString();
    }

    public ObjectNode json() {
        ObjectNode json = Wire.JSON.createObjectNode().put("owner", owner).put("jobs", history.jobs());
        ArrayNode rows = json.putArray("classes");
        for (ClassPeaks one : classes) {
            ObjectNode row = rows.addObject()
                    .put("name", one.name())
                    .put("jobs", Sizing.jobs(one))
                    .put("requestCores", one.cores())
                    .put("requestMiB", one.bins().get(0).requestMiB())
                    .put("largestPeakMiB", largestMiB(one) == 0 ? null : (Long) largestMiB(one))
                    .put("outOfMemoryJobs", stoppedJobs(one));
            adviceFor(one)
                    .ifPresent(given -> row.put("advisedMiB", given.requestMiB())
                            .put("submitLines", history.submitLines().lines(given.requestMiB(), given.retryMiB())));
        }
        history.warnings().forEach(json.putArray("warnings")::add);
        return json;
    }
}
