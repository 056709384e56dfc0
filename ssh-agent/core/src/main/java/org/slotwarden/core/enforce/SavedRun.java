package org.slotwarden.core.enforce;

import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.policy.Terms;
import org.slotwarden.core.sample.Job;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.KernelLimits;

/**
 * What a restarted agent must know of a run. Kept until reboot. Fields after {@code jobKey} may be missing from format 1.
 *
 * @param original HTCondor's limits, while ours are in their place
 * @param jobKey identifies the job across run ids, which change when the job leaves its cgroup or is moved into one
 * @param frozen true while an operator has the run frozen
 * @param parked true while the run is parked
 */
public record SavedRun(
        int format,
        @Nullable KernelLimits original,
        @Nullable Long operatorLimitBytes,
        @Nullable Long inheritedBytes,
        @Nullable String jobKey,
        @Nullable String slot,
        @Nullable SlotCgroup cgroup,
        @Nullable Job job,
        @Nullable Ending ending,
        @Nullable Boolean frozen,
        @Nullable Boolean parked) {

    static final int FORMAT = 1;

    /**
     * A confirmed hold or requeue.
     *
     * @param cause null when an operator asked for the ending
     * @param terms the terms under which the ending was confirmed; null if the cause must be checked again
     * @param byProcesses whether the job is not wholly in a cgroup, so that it can be neither frozen nor killed
     */
    public record Ending(
            EndRequest request,
            Decision.@Nullable Cause cause,
            @Nullable Terms terms,
            boolean byProcesses,
            @Nullable Actor actor,
            long sinceEpochMillis,
            long timeoutMillis) {

        Ending with(HoldCode code) {
            return new Ending(
                    request.withCode(code), cause, terms, byProcesses, actor, sinceEpochMillis, timeoutMillis);
        }

        boolean forBeingOver() {
            return cause != null && cause.holds();
        }

        boolean overByItsCgroup() {
            return forBeingOver() && !byProcesses;
        }
    }
}
