package org.slotwarden.core.condor.logs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import org.slotwarden.core.finding.Evidence;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.text.Sizes;

/** Turns HTCondor's report of a stopped job into a finding that says what the report can and cannot show. */
public final class StopVerdict {
    private StopVerdict() {}

    public static Finding of(JobStop stop) {
        StopReason reason = stop.reason();
        boolean killed = reason.kind() != StopReason.Kind.SLOTWARDEN && reason.kind() != StopReason.Kind.RULE;
        return (killed ? FindingKind.OOM_REPORTED : FindingKind.JOB_OVER_LIMIT)
                .of(
                        summary(stop),
                        remedy(stop),
                        new Evidence()
                                .with("limitBytes", reason.limitBytes())
                                .with(killed ? "lastMeasuredBytes" : "usedBytes", reason.usedBytes())
                                .with("reason", reason.words())
                                .with("source", "HTCondor")
                                .build())
                .about(stop.slot(), null, stop.jobId(), stop.owner());
    }

    private static String summary(JobStop stop) {
        StopReason reason = stop.reason();
        boolean docker = reason.kind() == StopReason.Kind.DOCKER_KILL;
        String job = (stop.jobId() == null
                        ? (docker ? "A Docker job" : "A job")
                        : (docker ? "Docker job " : "Job ") + stop.jobId())
                + " " + stop.fate().words;
        String where = stop.where() == null
                ? ""
                : stop.slot() == null ? " on " + stop.host() : " in " + stop.slot() + " of " + stop.host();
        String limit = reason.limitBytes() == null ? "" : ", at a limit of " + Sizes.mib(reason.limitBytes());
        return switch (reason.kind()) {
            case KILL, DOCKER_KILL ->
                job + " for an OOM kill" + where + limit + "." + measured(reason)
                        + " HTCondor can say the same when the node itself runs out of memory, so only that node's kernel log can say whose fault it was.";
            case KILL_AT_START ->
                job + " for an OOM kill" + where
                        + ", before its program had started. HTCondor puts that down to the job's memory limit.";
            case KILL_BELOW_LIMIT ->
                job + " for an OOM kill" + where + "." + measured(reason) + " That was well below its limit"
                        + (reason.limitBytes() == null ? "" : " of " + Sizes.mib(reason.limitBytes()))
                        + ", so HTCondor took it that the node had run out of memory. A job that grows fast looks the same.";
            case SLOTWARDEN ->
                job + " by Slotwarden" + where + limit + ". It had used "
                        + Sizes.mib(requireNonNull(reason.usedBytes()))
                        + " of its own memory, not counting page cache.";
            case RULE ->
                job + where + " by a rule on its memory use: \"" + reason.words()
                        + "\". This shows no kill by the kernel.";
        };
    }

    /** Recent starters print the limit in the place of the usage. */
    private static String measured(StopReason reason) {
        if (reason.usedBytes() == null)
            return reason.kind() == StopReason.Kind.KILL_BELOW_LIMIT
                    ? " HTCondor went by the last use that it had measured."
                    : "";
        return reason.usedBytes().equals(reason.limitBytes())
                ? " The usage in HTCondor's message may be no more than a copy of the limit."
                : " HTCondor last measured its use as " + Sizes.mib(reason.usedBytes()) + ".";
    }

    private static String remedy(JobStop stop) {
        return switch (stop.reason().kind()) {
            case SLOTWARDEN ->
                "The owner should request more memory. The job was stopped there, so it may need more than it had used.";
            case RULE ->
                "HTCondor's figure for a job's memory can include page cache. If the program itself needs that much, the owner should request more.";
            default ->
                "Explain the output of journalctl -k or dmesg from "
                        + requireNonNullElse(stop.host(), "the node that ran the job")
                        + ". If the job's own memory filled its limit, the owner should request more. If the node ran out while the job was within its request, it can run again unchanged.";
        };
    }
}
