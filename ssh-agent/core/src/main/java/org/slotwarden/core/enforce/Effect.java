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

    /** @param badInput whether the operator asked for the impossible, or the node failed to do it */
    record Refuse(String why, boolean badInput) implements Effect {}

    /**
     * The runs that the startd is to end, in place of all earlier ones.
     *
     * @param armed whether it should carry our expressions even with no requests, so that they can be checked
     * @param anyJobs whether a job runs here. With none, a startd that does not answer may just not have started yet
     * @param callOffs rises whenever a request is taken back from a job that runs on, which the startd must hear of at once
     * @param spacingMillis how long new requests may wait for others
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

    /** Calls off a run's {@link Kill}, {@link Park} or {@link Restore}, as far as that has not begun. Its outcome still comes. */
    record Cancel(String runId) implements Effect {}

    /** An effect that reaches this run or nothing, and whose outcome comes back as an input. */
    sealed interface OnRun extends Effect {
        Run run();
    }

    /**
     * @param saved null to delete its record
     * @param actor the operator whose limit this is to record
     */
    record Save(Run run, @Nullable SavedRun saved, @Nullable Actor actor) implements OnRun {}

    /** @param changes only those limits that differ */
    record SetLimits(Run run, KernelLimits changes) implements OnRun {}

    /** Writes a limit that the job is over, which blocks while the kernel pages the excess out. */
    record PageOut(Run run, KernelLimits limits) implements OnRun {}

    /**
     * Leaves a job alone that is frozen already, as one is that HTCondor has suspended.
     *
     * @param outlastMillis how long the freeze may last without the agent
     * @param request the operator's, if the freeze is all that was asked for
     */
    record Freeze(Run run, long outlastMillis, Input.@Nullable Requested request) implements OnRun {}

    /** Pages this much of a frozen job out, or as much as goes in a few seconds. It fails if nothing would go. */
    record Park(Run run, long bytes) implements OnRun {}

    /** Undoes our own freeze, and no other. */
    record Thaw(Run run) implements OnRun {}

    /** Walks the pages of its processes. This and the next two take a while. */
    record CountPages(Run run, long askedMillis) implements OnRun {}

    /** @param ours what the kernel was last seen to have of ours; null if that is unknown */
    record Restore(Run run, @Nullable KernelLimits ours, KernelLimits original, long mostDirtyBytes) implements OnRun {
        /** A sample may be older than our last write, so an unknown ceiling is told from HTCondor's limit by its size. */
        public boolean isOurs(@Nullable Limit memory) {
            if (Ceiling.OPEN_SCOPE.equals(memory)) return true;
            if (ours != null) return Objects.equals(ours.memory(), memory);
            Long provisionedBytes = run.provisionedBytes();
            return provisionedBytes == null || !new Limit(provisionedBytes).equals(memory);
        }
    }

    /** Has the kernel's OOM killer end it, unless the policy has changed since. */
    record Kill(Run run, long policyRevision) implements OnRun {}
}
