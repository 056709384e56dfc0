package org.slotwarden.core.policy;

import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Limit;

/** The settings that determine one job's terms: the policy's own settings, with any matching override applied. */
public record Rule(
        Mode mode,
        LimitBase base,
        double factor,
        long allowanceBytes,
        long allowancePerCoreBytes,
        int graceSeconds,
        SwapRule swap) {
    /** @param siteLimit the kernel limit that the job has without Slotwarden; null if unknown */
    public Terms terms(long provisionedBytes, @Nullable Limit siteLimit, int cpus) {
        long baseBytes = provisionedBytes;
        Mode applied = mode;
        if (base == LimitBase.HTCONDOR) {
            if (siteLimit != null && siteLimit.finite()) baseBytes = siteLimit.bytes();
            else applied = Mode.OBSERVE;
        }
        long allowance = allowanceBytes + allowancePerCoreBytes * cpus;
        return new Terms(applied, Math.round(baseBytes * factor) + allowance, graceSeconds, swap);
    }
}
