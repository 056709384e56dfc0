package org.slotwarden.core.condor.site;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.slotwarden.core.condor.CacheAccounting;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;

/** Warns where a policy would leave jobs worse off than HTCondor alone, or would not have its apparent effect. */
public final class SiteWarnings {
    static final String MATCH =
            "The preset Match this site (preset=match-this-site) keeps the limits that jobs have now.";

    private SiteWarnings() {}

    /** @param jobs the running jobs' own rules */
    public static List<Finding> of(JobFate ours, JobRules jobs) {
        List<Finding> warnings = new ArrayList<>();
        if (!ours.policy().enforces()) return warnings;
        JobFate stock = new JobFate(Policy.DEFAULT, ours.site(), ours.rules(), ours.node());
        if (ours.enforced()) {
            stricter(ours, stock).ifPresent(warnings::add);
            for (RuleEffects.Threshold threshold : ours.rules().thresholds())
                actsFirst(threshold, ours, stock).ifPresent(warnings::add);
            RuleEffects.Threshold removal = ours.removalOnceStopped(ours.limitPercent());
            if (removal != null && ours.limitPercent() < stock.limitPercent())
                warnings.add(FindingKind.CONFIG_SITE_RULE.of(
                        removal.rule().name() + " removes a held job that has used about " + removal.percent()
                                + "% of its request, so the jobs that this policy holds would be lost.",
                        "Change that rule first."));
            ours.rules().awaited().forEach((rule, code) -> {
                if (!ours.code().suits(code)) warnings.add(holdCodeWarning(rule, code, ours));
            });
            if (jobs.any() && freesCountedCache(ours, stock))
                warnings.add(cacheWarning("Some running jobs' own rules", "end them", ours));
        }
        List<String> unevaluated = new ArrayList<>(ours.rules().unevaluated());
        if (ours.site().limit() == null) unevaluated.add(0, SiteLimit.EXPRESSION);
        if (!unevaluated.isEmpty())
            warnings.add(FindingKind.CONFIG_UNKNOWN.of(
                    "These may act on a job for its memory, but could not be evaluated for an ordinary job: "
                            + String.join("; ", unevaluated) + ".",
                    "Read them before you enforce."));
        return warnings;
    }

    private static Optional<Finding> stricter(JobFate ours, JobFate stock) {
        int theirs = stock.limitPercent();
        for (RuleEffects.Threshold threshold : ours.rules().thresholds())
            theirs = Math.min(theirs, threshold.percent());
        String today;
        if (ours.soft() || ours.site().limit() == null) return Optional.empty();
        if (stock.pagesOut() && !ours.pagesOut() && stock.limitPercent() == theirs && theirs != Integer.MAX_VALUE)
            today = "pages them out to swap at " + theirs + "%, and lets them run on";
        else if (theirs == Integer.MAX_VALUE) today = "sets them no limit";
        else if (theirs > ours.limitPercent()) today = "lets them reach " + theirs + "%";
        else return Optional.empty();
        return Optional.of(FindingKind.CONFIG_STRICTER.of(
                "This policy " + (ours.pagesOut() ? "pages jobs out" : "holds jobs") + " at " + ours.limitPercent()
                        + "% of their request. Without Slotwarden, this site " + today + ".",
                MATCH));
    }

    private static Optional<Finding> actsFirst(RuleEffects.Threshold threshold, JobFate ours, JobFate stock) {
        SiteRule rule = threshold.rule();
        if (threshold.percent() >= stock.limitPercent() && freesCountedCache(ours, stock))
            return Optional.of(
                    cacheWarning(rule.name(), rule.action().name().toLowerCase(Locale.ROOT) + " jobs", ours));
        if (threshold.percent() >= ours.limitPercent() && !ours.soft()) return Optional.empty();
        return Optional.of(FindingKind.CONFIG_SITE_RULE.of(
                capital(rule.name()) + " " + rule.action().verb + " a job from about " + threshold.percent()
                        + "% of its request, whatever this policy allows.",
                "To let jobs use more, change that rule too."));
    }

    /** Whether enforcing lets page cache push MemoryUsage past HTCondor's limit, which could not happen under that limit. */
    private static boolean freesCountedCache(JobFate ours, JobFate stock) {
        return ours.node().version().countsCache(ours.node().cgroupVersion())
                && stock.limitPercent() != Integer.MAX_VALUE;
    }

    private static Finding cacheWarning(String rules, String action, JobFate ours) {
        return FindingKind.CONFIG_SITE_RULE.of(
                capital(rules) + " may " + action + " for their page cache: HTCondor "
                        + ours.node().version()
                        + " counts cache in the figure that is tested, and this policy lets cache grow past HTCondor's limit.",
                "Take the memory test out of that rule, or " + CacheAccounting.UPGRADE + ".");
    }

    private static Finding holdCodeWarning(SiteRule rule, HoldCode awaited, JobFate ours) {
        return FindingKind.CONFIG_HOLD_CODE.of(
                rule.name() + " waits for " + (awaited == HoldCode.RETRY ? "subcode " : "hold code ") + awaited.label()
                        + ", so it would not release the jobs that this policy holds with "
                        + ours.code().describe() + ".",
                "Set holdCode to " + awaited.label() + ".");
    }

    private static String capital(String text) {
        return text.substring(0, 1).toUpperCase(Locale.ROOT) + text.substring(1);
    }
}
