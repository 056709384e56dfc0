package org.slotwarden.core.condor.jobs;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorVersion;
import org.slotwarden.core.condor.jobs.JobAd.Attribute;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Printable;

/**
 * The report on one job for its owner. Null means unknown.
 *
 * @param truePeak whether Slotwarden measured the peak, in which case it excludes page cache
 * @param ended "none", "succeeded", "out-of-memory", "within-request" or "other"
 * @param sentences how the job ended, and what its figures mean
 * @param submitLines null if the job should be submitted unchanged
 */
public record JobAnswer(
        String jobId,
        @Nullable String owner,
        @Nullable String name,
        @Nullable Long requestMiB,
        @Nullable Long peakMiB,
        boolean truePeak,
        int requestCores,
        @Nullable Double usedCores,
        String ended,
        List<String> sentences,
        @Nullable String submitLines) {
    private static final long STEP_MIB = 128;
    private static final int RUNNING = 2;
    private static final int HELD = 5;
    /** CPU use is not meaningful for a shorter run. */
    private static final long LEAST_SECONDS = 5;

    public static JobAnswer of(JobUsage job) {
        JobAd ad = job.ad();
        List<String> sentences = new ArrayList<>(List.of(ending(job)));
        if (job.peakMiB() > 0 && !job.truePeak()) sentences.add(limitsOfHtcondorsFigure(job.version()));
        Long nextMiB = nextMiB(job);
        if (nextMiB != null && nextMiB < job.requestMiB())
            sentences.add("One job is little to go by. Run this command with no id for advice that rests on many."
                    + (job.enforced()
                            ? ""
                            : " HTCondor's own limit counts page cache, so this size leaves a quarter more for that."));
        SubmitLines lines =
                new SubmitLines(job.version(), Stream.ofNullable(job.siteHold()).toList());
        return new JobAnswer(
                ad.number(Attribute.ClusterId) + "." + ad.number(Attribute.ProcId),
                ad.text(Attribute.Owner),
                ad.name(),
                job.requestMiB() > 0 ? job.requestMiB() : null,
                job.peakMiB() > 0 ? job.peakMiB() : null,
                job.truePeak(),
                job.cores(),
                usedCores(job),
                job.end().name().toLowerCase(Locale.ROOT).replace('_', '-'),
                sentences,
                nextMiB == null
                        ? null
                        : lines.lines(
                                nextMiB,
                                List.of(
                                        Math.max(2 * nextMiB, job.requestMiB()),
                                        2 * Math.max(2 * nextMiB, job.requestMiB()))));
    }

    private static @Nullable Double usedCores(JobUsage job) {
        JobAd ad = job.ad();
        Long started = ad.number(Attribute.JobCurrentStartDate);
        Long now = ad.number(Attribute.ServerTime);
        long seconds = !ad.is(Attribute.JobStatus, RUNNING)
                ? job.seconds()
                : started == null || now == null ? 0 : now - started;
        Long user = ad.number(Attribute.RemoteUserCpu);
        return user == null || seconds < LEAST_SECONDS
                ? null
                : Math.round(10.0 * (user + requireNonNullElse(ad.number(Attribute.RemoteSysCpu), 0L)) / seconds)
                        / 10.0;
    }

    private static String ending(JobUsage job) {
        JobAd ad = job.ad();
        String reason = JobUsage.holdReason(ad);
        String removal = ad.text(Attribute.RemoveReason);
        String said = ad.is(Attribute.JobStatus, HELD)
                ? "It is held: " + reason
                : removal != null
                        ? "It was removed: " + removal + (reason.isEmpty() ? "" : "\nIts last hold was: " + reason)
                        : ad.isTrue(Attribute.ExitBySignal)
                                ? "It died of signal " + ad.number(Attribute.ExitSignal) + "."
                                : ad.has(Attribute.ExitCode)
                                        ? "It exited with status " + ad.number(Attribute.ExitCode) + "."
                                        : "It was removed.";
        return switch (job.end()) {
            case NONE ->
                (ad.is(Attribute.JobStatus, 1)
                                ? "It is waiting to run."
                                : "It is running, so its figures may still rise.")
                        + (job.heldForMemory() ? " An earlier run was held for its memory." : "");
            case SUCCEEDED ->
                "It completed" + (job.heldForMemory() ? ", after an earlier run was held for its memory." : ".");
            case OTHER -> said + "\nNothing in its record shows that memory was the cause.";
            case WITHIN_REQUEST ->
                said
                        + "\nBut the job stayed within its request, so the node was probably at fault, and a larger request would not help. Run it again as it is, and tell the operators"
                        + (ad.text(Attribute.LastRemoteHost) == null
                                ? "."
                                : " that this happened on " + ad.text(Attribute.LastRemoteHost) + ".");
            case OUT_OF_MEMORY ->
                said
                        + (job.peakMiB() >= job.requestMiB() * 0.9
                                ? "\nIt ran out of memory. It was stopped there, so it needs more than its peak, by an unknown amount."
                                : "\nIt was last measured under its request. Either it then grew too fast to be measured again, or the node ran out of memory. Only that node's records can tell which.");
        };
    }

    private static String limitsOfHtcondorsFigure(@Nullable CondorVersion version) {
        return "The job has no peak from Slotwarden, so this is HTCondor's figure. That is measured only now and then, and can miss a short peak."
                + (version == null
                        ? " Some versions count page cache in it."
                        : version.countsCache(2)
                                ? " HTCondor " + version
                                        + " also counts page cache in it, so a job that reads or writes large files needs less than it shows."
                                : "");
    }

    /** The request to advise; null if no change is needed. */
    private static @Nullable Long nextMiB(JobUsage job) {
        if (job.requestMiB() == 0) return null;
        if (job.end() == JobUsage.End.OUT_OF_MEMORY)
            return rounded(2.0 * Math.max(job.requestMiB(), job.peakMiB() * 3 / 4));
        if (job.end() != JobUsage.End.SUCCEEDED || job.peakMiB() == 0) return null;
        long enough = rounded(job.peakMiB() * (job.enforced() ? 1.25 : 1.5));
        boolean tooShortToTell = !job.truePeak() && job.seconds() < 600;
        return job.peakMiB() > job.requestMiB() && job.truePeak()
                ? Long.valueOf(enough)
                : enough <= job.requestMiB() * 3 / 4 && !tooShortToTell ? Long.valueOf(enough) : null;
    }

    private static long rounded(double mib) {
        return (long) Math.ceil(mib / STEP_MIB) * STEP_MIB;
    }

    public String text() {
        StringBuilder text = new StringBuilder(
                "Job " + jobId + (name == null ? "" : ", " + name) + (owner == null ? "" : ", of " + owner) + "\n");
        text.append("Memory: "
                + (requestMiB == null ? "its request is not known" : "it requested " + Amounts.mib(requestMiB))
                + (peakMiB == null
                        ? ", and has not been measured."
                        : ", and its peak was " + Amounts.mib(peakMiB) + (truePeak ? " without page cache." : "."))
                + "\n");
        text.append("Cores: it requested " + requestCores
                + (usedCores == null ? "." : ", and used " + usedCores + " on average.") + "\n\n");
        sentences.forEach(sentence -> text.append(sentence).append('\n'));
        text.append(
                submitLines != null
                        ? "\nPut these lines in the submit file:\n\n" + submitLines
                        : ended.equals("succeeded") ? "Its record gives no reason to change its request.\n" : "");
        return text.toString().lines().map(Printable::of).collect(joining("\n", "", "\n"));
    }
}
