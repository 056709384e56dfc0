package org.slotwarden.core.policy;

import static org.slotwarden.protocol.text.Sizes.MIB;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.sample.Job;
import org.slotwarden.protocol.model.Limit;

/**
 * A node's policy. docs/policy.md describes each setting.
 *
 * @param overrides the first that matches a job applies
 * @param automaticFixes the fixes in {@link Fix#HARMLESS} that the agent applies without an operator
 * @param closeOn the kinds of finding for which the node closes itself
 * @param knobs the values to give HTCondor's settings; unlisted knobs are left alone
 * @param managed whether only the node's policy file may make lasting changes
 */
@RecordBuilder
public record Policy(
        Rule rule,
        List<RuleOverride> overrides,
        long nodeReserveBytes,
        double nodeReservePercent,
        boolean requeueWhenShort,
        boolean allowRequeues,
        int maxEndingsPerHour,
        int holdTimeoutSeconds,
        HoldCode holdCode,
        double overcommitRatio,
        double safeOvercommit,
        int heldFloodJobs,
        List<String> automaticFixes,
        List<String> closeOn,
        int maxClosedPercent,
        Map<Knob, String> knobs,
        boolean managed)
        implements PolicyBuilder.With {

    public static final Policy DEFAULT = new Policy(
            new Rule(Mode.OBSERVE, LimitBase.PROVISIONED, 1, 0, 0, 0, SwapRule.COUNT),
            List.of(),
            256 * MIB,
            2,
            false,
            true,
            60,
            60,
            HoldCode.AUTO,
            1,
            1,
            10_000,
            List.of(),
            List.of(),
            25,
            Map.of(),
            false);

    public Rule ruleFor(Job job) {
        for (RuleOverride override : overrides) if (override.matches(job)) return override.over(rule);
        return rule;
    }

    /**
     * @param job null until the startd has named the job; the laxest of all overrides then applies, with all the node's cores
     * @param siteLimit the kernel limit that the job has without Slotwarden; null if unknown
     */
    public Terms termsFor(@Nullable Job job, long provisionedBytes, @Nullable Limit siteLimit, int nodeCpus) {
        if (job != null) return ruleFor(job).terms(provisionedBytes, siteLimit, job.cpus());
        Terms terms = rule.terms(provisionedBytes, siteLimit, nodeCpus);
        for (RuleOverride override : overrides)
            terms = terms.laxest(override.over(rule).terms(provisionedBytes, siteLimit, nodeCpus));
        return terms;
    }

    /** Whether any job can be in a mode other than observe. */
    public boolean enforces() {
        return rule.mode() != Mode.OBSERVE
                || overrides.stream().anyMatch(override -> override.over(rule).mode() != Mode.OBSERVE);
    }

    /** Never more than half of the memory, whatever the settings. */
    public long reserveBytes(long totalBytes) {
        return Math.min(totalBytes / 2, Math.max(nodeReserveBytes, Math.round(totalBytes * nodeReservePercent / 100)));
    }

    public boolean publishesPeaks() {
        return Boolean.parseBoolean(knobs.get(Knob.PUBLISH_PEAKS));
    }

    /** Whether the node may take more jobs than their requests add up to. */
    public boolean overcommits() {
        return safeOvercommit > 1;
    }
}
