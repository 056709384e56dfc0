package org.slotwarden.core.oom;

import static org.slotwarden.protocol.text.Sizes.MIB;

import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Sizes;

/** To the kernel, a kill that the agent brought about is one more at a limit. On v1 that limit is not even zero. */
public final class IntendedKill {
    private IntendedKill() {}

    /**
     * The verdict to give in the place of the kernel's.
     *
     * @param lastAction the last that the agent recorded of its kills of this run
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
                        // The hold's own event is the warning.
                        Severity.ADVICE,
                        job + " was killed on purpose, by Slotwarden. It" + figures,
                        "The owner should request more memory.",
                        verdict.evidence())
                .withOwnerNote(job + " was stopped because it" + figures
                        + " It may need more than that, so please request more.")
                .about(verdict.slot(), verdict.runId(), verdict.jobId(), verdict.owner());
    }
}
