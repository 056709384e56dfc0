package org.slotwarden.core.oom;

import static org.slotwarden.protocol.text.Sizes.MIB;

import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Sizes;

/** The kernel logs a kill that the agent caused like any other kill at a limit. On v1 the logged limit is not even zero. */
public final class IntendedKill {
    private IntendedKill() {}

    /**
     * The verdict to report instead of the kernel's; {@code verdict} itself if the agent did not cause the kill.
     *
     * @param lastAction the agent's latest recorded action about killing this run
     */
    public static Finding explain(Finding verdict, Finding lastAction) {
        if (!verdict.is(FindingKind.OOM_JOB_LIMIT)
                || !lastAction.is(FindingKind.ACTION_FALLBACK)
                || !(lastAction.evidence().get("usedBytes") instanceof Number used)
                || !(lastAction.evidence().get("limitBytes") instanceof Number limit)) return verdict;
        String job = verdict.jobId() == null ? "The job" : "Job " + verdict.jobId();
        String figures = " had used " + Sizes.mib(Math.max(used.longValue(), limit.longValue() + MIB))
                + " of its own memory (page cache not counted), and its limit is " + Sizes.mib(limit.longValue()) + ".";
        return FindingKind.OOM_JOB_LIMIT
                .of(
                        // Only advice, because the hold's own event is already a warning.
                        Severity.ADVICE,
                        job + " was killed on purpose, by Slotwarden. It" + figures,
                        "The owner should request more memory.",
                        verdict.evidence())
                .withOwnerNote(job + " was stopped because it" + figures
                        + " It may need more than that, so please request more.")
                .about(verdict.slot(), verdict.runId(), verdict.jobId(), verdict.owner());
    }
}
