package org.slotwarden.core.enforce;

import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.PolicyInForce;
import org.slotwarden.core.policy.Terms;
import org.slotwarden.core.run.Run;
import org.slotwarden.protocol.model.Limit;

/**
 * A run's terms, and what the terms depend on besides the policy.
 *
 * @param terms null while the job's provisioned memory is unknown
 * @param awaitsName true for a recalled run, whose existing ceiling is better than a limit guessed before the job is named
 */
@RecordBuilder
record RunLimit(@Nullable Terms terms, @Nullable Long operatorLimitBytes, boolean awaitsName)
        implements RunLimitBuilder.With {
    static final RunLimit UNKNOWN = new RunLimit(null, null, false);

    /** @param theirs the limit that HTCondor wrote, used as the provisioned memory until the startd answers */
    @Nullable
    Terms under(PolicyInForce policy, Run run, @Nullable Limit theirs, int nodeCpus) {
        Long provisioned = run.provisionedBytes();
        if (provisioned == null) {
            if (theirs == null || !theirs.finite() || run.starter() == null) return null;
            if (awaitsName && policy.policy().enforces()) return null;
            provisioned = theirs.bytes();
        }
        Terms base = policy.termsFor(run, provisioned, theirs, nodeCpus);
        return operatorLimitBytes == null ? base : base.withLimitBytes(operatorLimitBytes);
    }
}
