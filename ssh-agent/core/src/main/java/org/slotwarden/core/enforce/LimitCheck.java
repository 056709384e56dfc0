package org.slotwarden.core.enforce;

import org.slotwarden.core.policy.Terms;

/**
 * One run's memory use, compared with its terms.
 *
 * @param judgedBytes the run's own used memory, with swap if the terms count swap
 * @param overForMillis how long the run has been over its limit
 * @param workSeconds the core-seconds that ending the run would throw away
 * @param bearsRequeue whether the job is known to start again after a requeue
 */
public record LimitCheck(
        String runId,
        Terms terms,
        long judgedBytes,
        long overForMillis,
        long workSeconds,
        boolean bearsRequeue,
        Route route) {
    /** Negative while the run is under its limit. */
    public long overBytes() {
        return judgedBytes - terms.limitBytes();
    }

    public boolean over() {
        return overBytes() > 0;
    }

    public boolean pastGrace() {
        return over() && overForMillis >= terms.graceSeconds() * 1000L;
    }
}
