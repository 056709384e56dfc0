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
 * @param job null until the startd has named it
 * @param cgroup null for a job that has none
 * @param starter null when nothing in the cgroup descends from a live starter
 * @param inheritedBytes what an earlier job left in a reused cgroup; null if there is some and its size is unknown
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

    /** Its own used memory with swap, by the best figures that there are; null if that cannot be told. */
    public @Nullable Long judgedBytes() {
        return estimate == null ? ownBytes(memory, true) : estimate.memory().judgedBytes(true);
    }

    /** The best figures that there are. */
    public SlotMemory shownMemory() {
        return estimate == null ? memory : estimate.memory();
    }

    /** How much of some reading is this job's own; null if that cannot be told, and then it must not be judged. */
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

    /** "Job 12.0", or what is known short of that, to start a sentence with. */
    public String subject() {
        return job == null ? "The job in " + slot : "Job " + job.id();
    }

    /** Names it whether or not it is in its cgroup, which its id does not; null until the startd has. */
    public @Nullable String jobKey() {
        return job == null || job.globalId() == null || job.startSeconds() == null
                ? null
                : job.globalId() + "@" + job.startSeconds();
    }

    /** The same, within a sentence. */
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
