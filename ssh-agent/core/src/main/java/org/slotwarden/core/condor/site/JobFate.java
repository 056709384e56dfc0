package org.slotwarden.core.condor.site;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.policy.Mode;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.Terms;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.text.Sizes;

/** What becomes of the ordinary job of {@link ProbeAds} as it grows, under one policy and the site's rules together. */
public record JobFate(Policy policy, SiteLimit site, RuleEffects rules, SiteNode node) {
    private static final long REQUEST_BYTES = ProbeAds.REQUEST_MIB * MIB;

    private Terms terms() {
        return policy.rule().terms(REQUEST_BYTES, site.limit(), 1);
    }

    boolean enforced() {
        return terms().mode() != Mode.OBSERVE;
    }

    /** Whether the outcome depends on a limit that could not be evaluated. */
    private boolean unknown() {
        return site.limit() == null && !enforced();
    }

    /** The job's limit as a percentage of its request; {@code Integer.MAX_VALUE} if there is no limit. */
    int limitPercent() {
        return enforced() ? percent(new Limit(terms().limitBytes())) : percent(site.limit());
    }

    static int percent(@Nullable Limit limit) {
        return limit == null || !limit.finite()
                ? Integer.MAX_VALUE
                : (int) Math.min(1_000_000, Math.round(100.0 * limit.bytes() / REQUEST_BYTES));
    }

    /** Whether a job that reaches the limit is paged out, and not held. */
    boolean pagesOut() {
        return site.swaps() && (!enforced() || !terms().countsSwap());
    }

    /** Whether a job may stay over the limit while the node has room. */
    boolean soft() {
        return terms().mode() == Mode.SOFT;
    }

    HoldCode code() {
        HoldCode code = policy.holdCode();
        if (!enforced()) return HoldCode.OUT_OF_MEMORY;
        if (node.version().letsOomVictimsComplete(node.cgroupVersion()))
            return code == HoldCode.OUT_OF_MEMORY ? HoldCode.RETRY : code == HoldCode.AUTO ? HoldCode.OWN : code;
        if (code != HoldCode.AUTO) return code;
        return Limit.UNLIMITED.equals(site.limit()) ? HoldCode.OWN : HoldCode.OUT_OF_MEMORY;
    }

    /** What happens to the job at this percentage of its request, as a sentence without its subject. */
    public String at(int percent) {
        if (unknown()) return "meets the limit of " + SiteLimit.EXPRESSION + ", which could not be evaluated";
        int limit = limitPercent();
        boolean stopped = percent >= limit && !soft();
        // Rules see only resident memory, and a job is stopped at the limit before a rule can see a larger figure.
        int seen = stopped && (!enforced() || terms().graceSeconds() == 0) ? limit - 1 : percent;
        RuleEffects.Threshold first = rules.thresholds().stream()
                .filter(one -> one.percent() <= seen)
                .findFirst()
                .orElse(null);
        if (first != null && !stopped)
            return "is " + ended(first) + " by " + first.rule().name() + ", which acts from about " + first.percent()
                    + "%";
        String unless = first == null
                ? ""
                : ", unless " + first.rule().name() + " " + first.rule().action().verb + " it first, from about "
                        + first.percent() + "%";
        RuleEffects.Threshold removal = removalOnceStopped(percent);
        if (percent < limit)
            return "runs on" + (limit > 100 ? ifRoom() : "")
                    + (removal == null
                            ? ""
                            : "; if it is ever held or evicted, it is removed by "
                                    + removal.rule().name() + ", which acts from about " + removal.percent() + "%");
        if (soft())
            return "runs on while the node has room, and is "
                    + (pagesOut() ? "paged out to swap" : "held with " + code().describe()) + " if the node runs short"
                    + (pagesOut() ? "" : afterHold());
        String when = enforced() && terms().graceSeconds() > 0
                ? "after " + Sizes.duration(terms().graceSeconds() * 1000L) + " over " + limit + "%"
                : "at " + limit + "%";
        if (pagesOut()) return "is paged out to swap " + when + ", and runs on" + unless;
        if (!enforced() && node.version().letsOomVictimsComplete(node.cgroupVersion()))
            return "is killed " + when + ", and leaves the queue as Completed" + unless;
        return "is held " + when + " with " + code().describe() + unless + afterHold();
    }

    private static String ended(RuleEffects.Threshold threshold) {
        return switch (threshold.rule().action()) {
            case REMOVE -> "removed";
            case HOLD -> "held";
            default -> "evicted";
        };
    }

    private String ifRoom() {
        if (node.handedOut() < 1.05)
            return limitPercent() == Integer.MAX_VALUE ? ", with no limit, unless the node runs out of memory" : "";
        return ", unless the node runs out of memory: HTCondor hands out "
                + String.format(Locale.ROOT, "%.1f", node.handedOut()) + " times what it has";
    }

    RuleEffects.@Nullable Threshold removalOnceStopped(int percent) {
        return rules.onceStopped().stream()
                .filter(one -> one.percent() <= percent)
                .findFirst()
                .orElse(null);
    }

    private String afterHold() {
        RuleEffects.Threshold removal = removalOnceStopped(limitPercent());
        if (removal != null)
            return "; once it is held, it is removed by " + removal.rule().name() + ", which acts from about "
                    + removal.percent() + "%";
        RuleEffects.AfterHold after = rules.afterHold().get(code());
        if (after == null) return "";
        return "; once it is held, " + after.rule().name() + " " + after.rule().action().verb + " it"
                + (after.minutes() == 0 ? "" : " after about " + Sizes.duration(after.minutes() * 60_000L));
    }
}
