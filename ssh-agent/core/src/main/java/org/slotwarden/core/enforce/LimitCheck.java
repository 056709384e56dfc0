package org.slotwarden.core.enforce;

import org.slotwarden.core.policy.Terms;

/**
 * How one run stands against its terms.
 *
 * @param judgedBytes its own used memory, with swap if that counts
 * @param overForMillis how long it has been over its limit
 * @param workSeconds the core-seconds that ending it would throw away
 * @param bearsRequeue whether its job is known to start again if it is requeued
 */
public record LimitCheck(
        String runId,
        Terms terms,
        long judgedBytes,
        long overForMillis,
        long workSeconds,
        boolean bearsRequeue,
        Route route) {
    /** Negative while it is within its limit. */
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
