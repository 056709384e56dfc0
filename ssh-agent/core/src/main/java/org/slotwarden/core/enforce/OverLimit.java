package org.slotwarden.core.enforce;

import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.policy.Mode;
import org.slotwarden.core.policy.Terms;
import org.slotwarden.core.run.Run;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Sizes;

/** The finding for a run that is over its limit. */
public final class OverLimit {
    private static final String REMEDY = "The owner should request more memory.";

    private OverLimit() {}

    /** For when no policy is available: compares the job's use with its provisioned memory. */
    public static Finding ofProvisioned(Run run, long ownBytes, long provisionedBytes) {
        return run.finding(
                FindingKind.JOB_OVER_LIMIT,
                run.subject() + uses(run) + Sizes.mib(ownBytes)
                        + " of its own memory" + HoldReasons.kernelPart(run.shownMemory())
                        + " (page cache not counted); it was given " + Sizes.mib(provisionedBytes)
                        + ".",
                REMEDY,
                evidence(run).build());
    }

    private static String uses(Run run) {
        return run.estimate() == null ? " uses " : " uses about ";
    }

    private static Evidence evidence(Run run) {
        return new Evidence()
                .with("usedBytes", run.shownMemory().judgedBytes(false))
                .with("swapBytes", run.shownMemory().swapBytes())
                .with("provisionedBytes", run.provisionedBytes());
    }

    public static Finding of(Run run, LimitCheck check) {
        Terms terms = check.terms();
        String outcome = switch (terms.mode()) {
            case OBSERVE -> " Slotwarden only observes it.";
            case SOFT -> " In soft mode it may stay while the node has room.";
            case HARD ->
                terms.graceSeconds() == 0
                        ? ""
                        : " It has a grace time of " + Sizes.duration(terms.graceSeconds() * 1000L) + ".";
        };
        return run.finding(
                FindingKind.JOB_OVER_LIMIT,
                terms.mode() == Mode.SOFT ? Severity.ADVICE : Severity.WARNING,
                run.subject() + uses(run) + HoldReasons.usedText(check)
                        + " of its own memory" + HoldReasons.kernelPart(run.shownMemory())
                        + " (page cache not counted); its limit is " + Sizes.mib(terms.limitBytes())
                        + "." + outcome,
                REMEDY,
                evidence(run)
                        .with("limitBytes", terms.limitBytes())
                        .with("mode", terms.mode().label())
                        .build());
    }
}
