package org.slotwarden.core.condor.site;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.slotwarden.core.condor.ToleranceRules;
import org.slotwarden.core.overcommit.Tolerance;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.text.Sizes;

/**
 * How far safe overcommit can go on one node, given the node's swap and its jobs' tolerances.
 *
 * @param swapBytes the swap available for parking jobs
 * @param claims the bytes claimed by the running jobs, by each job's tolerance
 */
public record OvercommitLimits(Policy policy, long baseBytes, long swapBytes, Map<Tolerance, Long> claims) {
    private static final int MAX_RULES_NAMED = 3;

    /** The tolerance with the most claimed memory, or REQUEUE if no job runs; capped at what the policy allows. */
    public Tolerance usual() {
        return claims.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(Tolerance.REQUEUE)
                .atMost(policy.allowRequeues() ? Tolerance.REQUEUE : Tolerance.PARKING);
    }

    public List<String> sentences() {
        long extraBytes = Math.round(baseBytes * (policy.safeOvercommit() - 1));
        List<String> sentences = new ArrayList<>();
        if (policy.allowRequeues())
            sentences.add("Jobs that can be requeued may claim up to " + claim(extraBytes) + ".");
        String who = policy.allowRequeues() ? "Jobs that may run only once" : "With no requeues, jobs";
        sentences.add(
                swapBytes >= extraBytes
                        ? who + " may claim up to " + claim(extraBytes)
                                + ", since the node's swap has room to park them."
                        : who + " may claim up to " + claim(swapBytes)
                                + (swapBytes == 0
                                        ? ", since the node has no swap to park them in. "
                                        : ", as far as swap has room to park them. ")
                                + "Another " + Sizes.mib(extraBytes - swapBytes) + " of swap would raise that to "
                                + times(extraBytes) + ".");
        long all = claims.values().stream().mapToLong(Long::longValue).sum();
        if (all > 0)
            sentences.add("Of what the running jobs claim, " + share(Tolerance.REQUEUE, all) + " could be requeued, "
                    + share(Tolerance.PARKING, all) + " only parked, and " + share(Tolerance.NONE, all) + " neither.");
        return sentences;
    }

    private String claim(long extraBytes) {
        return Sizes.mib(baseBytes + extraBytes) + " (" + times(extraBytes) + ")";
    }

    private String times(long extraBytes) {
        return String.format(Locale.ROOT, "%.1f times", 1 + (double) extraBytes / baseBytes);
    }

    private String share(Tolerance tolerance, long allBytes) {
        return Math.round(100.0 * claims.getOrDefault(tolerance, 0L) / allBytes) + "%";
    }

    /** No execute node can see a schedd's rules, so the operator must say that requeues are unsafe. */
    public static List<Finding> warnings(Policy policy, List<SiteRule> rules) {
        List<Finding> warnings = new ArrayList<>();
        String requeue = names(rules, Tolerance.REQUEUE);
        if (policy.allowRequeues()
                && (policy.overcommits() || (policy.enforces() && policy.requeueWhenShort()))
                && !requeue.isEmpty())
            warnings.add(FindingKind.CONFIG_REQUEUE_RULE.of(
                    requeue
                            + " may end a job for having been requeued. Set allowRequeues to false, so that jobs are only parked.",
                    null));
        String parking = names(rules, Tolerance.PARKING);
        if (policy.overcommits() && !parking.isEmpty())
            warnings.add(FindingKind.CONFIG_SITE_RULE.of(
                    parking + " may limit how long a job runs. The time that a job is parked counts as run time.",
                    "Check that the limit leaves jobs room."));
        return warnings;
    }

    private static String names(List<SiteRule> rules, Tolerance needed) {
        return rules.stream()
                .filter(rule -> rule.action() != SiteRule.Action.RELEASE
                        && !ToleranceRules.ofRule(rule.expression()).allows(needed))
                .map(SiteRule::name)
                .limit(MAX_RULES_NAMED)
                .collect(joining(" or "));
    }
}
