package org.slotwarden.core.condor.jobs;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.slotwarden.core.sizing.Advice;
import org.slotwarden.protocol.model.ClassPeaks;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.text.Sizes;

/** Advice in words, with the lines for a submit file. */
public final class OwnerNote {
    private OwnerNote() {}

    /** Such as "fit (alice)". */
    public static String title(ClassPeaks peaks) {
        return Printable.of(requireNonNullElse(peaks.name(), "unnamed jobs") + " ("
                + requireNonNullElse(peaks.owner(), "?").replaceFirst("@.*", "") + ")");
    }

    private static String saving(Advice advice) {
        return advice.requestMiB() > advice.oldRequestMiB()
                ? "These jobs need more than they request."
                : "That would have saved " + Amounts.memoryTime((double) advice.savedMiBSeconds()) + ", "
                        + Amounts.percent((double) advice.savedMiBSeconds() / advice.requestedMiBSeconds())
                        + " of what they requested.";
    }

    private static String cache(Advice advice) {
        if (advice.peaks().cacheMiB() == null) return "";
        return "\nWhere HTCondor's own memory limit applies, page cache counts against it. "
                + (advice.cacheMiB() > 0
                        ? "So each size has " + Amounts.mib(advice.cacheMiB())
                                + " of room for cache. If the jobs read the same files again and again, add the size of those."
                        : "These jobs' records show hardly any file data beyond their peaks. If they read large files again and again, add the size of those.");
    }

    public static String of(Advice advice, SubmitLines lines) {
        List<ClassPeaks.Bin> bins = advice.peaks().bins();
        long largest = bins.stream()
                .filter(bin -> !bin.stopped())
                .mapToLong(ClassPeaks.Bin::peakMiB)
                .max()
                .orElseThrow();
        long stopped = bins.stream()
                .filter(ClassPeaks.Bin::stopped)
                .mapToLong(ClassPeaks.Bin::jobs)
                .sum();
        return title(advice.peaks()) + ": " + Amounts.count(advice.jobs(), "job") + ", which requested "
                + Amounts.mib(advice.oldRequestMiB())
                + " and " + Amounts.count(requireNonNullElse(advice.peaks().cores(), 1), "core")
                + ". The largest that finished used about " + Amounts.mib(largest) + "."
                + (stopped == 0
                        ? ""
                        : " Of all these jobs, " + Sizes.count(stopped)
                                + " ran out of memory, and needed more by an unknown amount.")
                + "\nPlease request " + Amounts.mib(advice.requestMiB()) + ". " + saving(advice)
                + (advice.retriedJobs() == 0
                        ? ""
                        : " About " + Sizes.count(advice.retriedJobs())
                                + " of them would have started again with more.")
                + cache(advice) + "\n\n" + lines.text(advice.requestMiB(), advice.retryMiB());
    }
}
