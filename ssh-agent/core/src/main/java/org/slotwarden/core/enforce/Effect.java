package org.slotwarden.core.enforce;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.run.Run;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;

/** All that {@link Enforcement#step} can ask for. Effects are carried out in order. */
public sealed interface Effect {
    record Audit(Finding finding, @Nullable Actor actor) implements Effect {}

    /** @param badInput true if the request was invalid; false if the node failed to carry it out */
    record Refuse(String why, boolean badInput) implements Effect {}

    /**
     * The runs that the startd is to end. Replaces all earlier requests.
     *
     * @param armed whether the startd should have our expressions even with no requests, so that they can be checked
     * @param anyJobs whether a job runs here. With none, a startd that does not answer may just not have started yet
     * @param callOffs counts requests withdrawn from jobs that keep running. The startd must learn of a withdrawal at once
     * @param spacingMillis how long new requests may wait to be batched with others
     */
    record RequestEnds(
            boolean armed,
            boolean anyJobs,
            List<EndRequest> requests,
            long policyRevision,
            long callOffs,
            long spacingMillis)
            implements Effect {}

    /** Asks the startd about its jobs. The answer is an {@link Input.JobsRead}. */
    record ReadJobs() implements Effect {}

    /** Cancels whatever part of a run's {@link Kill}, {@link Park} or {@link Restore} has not begun. An outcome still arrives. */
    record Cancel(String runId) implements Effect {}

    /** An effect on one run, never on the slot's next job. The outcome comes back as an input. */
    sealed interface OnRun extends Effect {
        Run run();
    }

    /**
     * @param saved null to delete the run's record
     * @param actor the operator whose new limit is being saved; null for any other save
     */
    record Save(Run run, @Nullable SavedRun saved, @Nullable Actor actor) implements OnRun {}

    /** @param changes only those limits that differ */
    record SetLimits(Run run, KernelLimits changes) implements OnRun {}

    /** Writes a limit that the job is over, which blocks while the kernel pages the excess out. */
    record PageOut(Run run, KernelLimits limits) implements OnRun {}

    /**
     * Freezes a job, unless the job is frozen already, as when HTCondor has suspended it.
     *
     * @param outlastMillis how long the freeze may last without the agent
     * @param request the operator's request, if the operator asked only for a freeze
     */
    record Freeze(Run run, long outlastMillis, Input.@Nullable Requested request) implements OnRun {}

    /** Pages out this much of a frozen job, or as much as a few seconds allow. Fails if nothing can be paged out. */
    record Park(Run run, long bytes) implements OnRun {}

    /** Undoes our own freeze, and no other. */
    record Thaw(Run run) implements OnRun {}

    /** Walks the pages of the run's processes. Slow, as are {@link Restore} and {@link Kill}. */
    record CountPages(Run run, long askedMillis) implements OnRun {}

    /** @param ours our limits as last seen in the kernel; null if unknown */
    record Restore(Run run, @Nullable KernelLimits ours, KernelLimits original, long mostDirtyBytes) implements OnRun {
        /** A sample may be older than our last write, so an unknown ceiling is told from HTCondor's limit by its size. */
        public boolean isOurs(@Nullable Limit memory) {
            if (Ceiling.OPEN_SCOPE.equals(memory)) return true;
            if (ours != null) return Objects.equals(ours.memory(), memory);
            Long provisionedBytes = run.provisionedBytes();
            return provisionedBytes == null || !new Limit(provisionedBytes).equals(memory);
        }
    }

    /** Has the kernel's OOM killer end the run, unless the policy has changed since {@code policyRevision}. */
    record Kill(Run run, long policyRevision) implements OnRun {}
}
