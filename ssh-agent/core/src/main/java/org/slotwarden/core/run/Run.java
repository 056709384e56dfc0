package org.slotwarden.core.run;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.Job;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.core.sample.Starter;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Severity;

/**
 * One job in one slot.
 *
 * @param id the cgroup's inode with its starter's id and start time, so that a reused slot gives a new run
 * @param job null until the startd has named the job
 * @param cgroup null for a job that has no cgroup
 * @param starter null when nothing in the cgroup descends from a live starter
 * @param inheritedBytes memory that an earlier job left in a reused cgroup; null if some was left and the amount is unknown
 * @param estimate for a job whose cgroup does not hold all of its memory
 */
@RecordBuilder
public record Run(
        String id,
        String slot,
        @Nullable Job job,
        @Nullable SlotCgroup cgroup,
        @Nullable Starter starter,
        SlotMemory memory,
        SlotStatus status,
        @Nullable Long inheritedBytes,
        @Nullable Estimate estimate)
        implements RunBuilder.With {

    /** @param estimates by run id */
    public static List<Run> withEstimates(List<Run> runs, Map<String, Estimate> estimates) {
        return estimates.isEmpty() && runs.stream().allMatch(run -> run.estimate == null)
                ? runs
                : runs.stream()
                        .map(run -> new Run(
                                run.id,
                                run.slot,
                                run.job,
                                run.cgroup,
                                run.starter,
                                run.memory,
                                run.status,
                                run.inheritedBytes,
                                estimates.get(run.id)))
                        .toList();
    }

    /** The job's own used memory including swap, from the estimate if there is one; null if unknown. */
    public @Nullable Long judgedBytes() {
        return estimate == null ? ownBytes(memory, true) : estimate.memory().judgedBytes(true);
    }

    /** The per-process estimate if there is one, or else the cgroup's figures. */
    public SlotMemory shownMemory() {
        return estimate == null ? memory : estimate.memory();
    }

    /** How much of a reading is this job's own; null if unknown, and then the job must not be judged. */
    public @Nullable Long ownBytes(SlotMemory reading, boolean countSwap) {
        Long judged = reading.judgedBytes(countSwap);
        return judged == null || inheritedBytes == null || starter == null
                ? null
                : Math.max(0, judged - inheritedBytes);
    }

    public Run knownAs(@Nullable Job named, @Nullable Long inherited) {
        return with().job(named).inheritedBytes(inherited).build();
    }

    public boolean inContainer() {
        return cgroup != null && cgroup.container() != null;
    }

    public @Nullable Long provisionedBytes() {
        return job == null ? null : job.provisionedBytes();
    }

    /** "Job 12.0", or "The job in slot1_1" for an unnamed job, to start a sentence with. */
    public String subject() {
        return job == null ? "The job in " + slot : "Job " + job.id();
    }

    /** Identifies this start of the job in or out of its cgroup, unlike the run id; null until the startd has named the job. */
    public @Nullable String jobKey() {
        return job == null || job.globalId() == null || job.startSeconds() == null
                ? null
                : job.globalId() + "@" + job.startSeconds();
    }

    /** Like {@link #subject()}, for use within a sentence. */
    public String name() {
        return job == null ? "the job in " + slot : "job " + job.id();
    }

    public Finding about(Finding finding) {
        return finding.about(slot, id, job == null ? null : job.id(), job == null ? null : job.owner());
    }

    public Finding finding(FindingKind kind, String summary, @Nullable String remedy, Map<String, Object> evidence) {
        return about(kind.of(summary, remedy, evidence));
    }

    public Finding finding(
            FindingKind kind,
            Severity severity,
            String summary,
            @Nullable String remedy,
            Map<String, Object> evidence) {
        return about(kind.of(severity, summary, remedy, evidence));
    }
}
