package org.slotwarden.core.enforce;

import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.PolicyInForce;
import org.slotwarden.core.policy.Terms;
import org.slotwarden.core.run.Run;
import org.slotwarden.protocol.model.Limit;

/**
 * What a run is allowed, and what that rests on besides the policy.
 *
 * @param terms null while nothing says how much the job was given
 * @param awaitsName whether its ceiling is older than what we know of it, and so a better judge than our guess
 */
record RunLimit(@Nullable Terms terms, @Nullable Long operatorLimitBytes, boolean awaitsName) {
    static final RunLimit UNKNOWN = new RunLimit(null, null, false);

    RunLimit withOperators(@Nullable Long bytes) {
        return new RunLimit(terms, bytes, awaitsName);
    }

    /** @param theirs the limit that HTCondor wrote, which stands in for what the job was given until the startd answers */
    @Nullable
    Terms under(PolicyInForce policy, Run run, @Nullable Limit theirs, int nodeCpus) {
        Long provisioned = run.provisionedBytes();
        if (provisioned == null) {
            if (theirs == null || !theirs.finite() || run.starter() == null) return null;
            if (awaitsName && policy.policy().enforces()) return null;
            provisioned = theirs.bytes();
        }
        Terms base = policy.termsFor(run, provisioned, theirs, nodeCpus);
        return operatorLimitBytes == null ? base : base.withLimit(operatorLimitBytes);
    }
}
