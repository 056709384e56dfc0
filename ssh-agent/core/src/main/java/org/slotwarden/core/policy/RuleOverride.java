package org.slotwarden.core.policy;

import static java.util.Objects.requireNonNullElse;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.Job;

/** Other settings for one owner, one accounting group, or the two together. A null setting falls back to the policy's. */
public record RuleOverride(
        @Nullable String owner,
        @Nullable String group,
        @Nullable Mode mode,
        @Nullable LimitBase limitBase,
        @Nullable Double factor,
        @Nullable Long allowanceBytes,
        @Nullable Long allowancePerCoreBytes,
        @Nullable Integer graceSeconds,
        @Nullable SwapRule swap) {

    /** An owner may be given without its domain. A group covers its subgroups, in any letter case. */
    public boolean matches(Job job) {
        return (owner == null || names(owner, job.owner(), "@"))
                && (group == null
                        || names(
                                lower(group),
                                job.accountingGroup() == null ? null : lower(job.accountingGroup()),
                                ".@"));
    }

    private static boolean names(String wanted, @Nullable String actual, String separators) {
        return actual != null
                && actual.startsWith(wanted)
                && (actual.length() == wanted.length() || separators.indexOf(actual.charAt(wanted.length())) >= 0);
    }

    private static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }

    Rule over(Rule base) {
        return new Rule(
                requireNonNullElse(mode, base.mode()),
                requireNonNullElse(limitBase, base.base()),
                requireNonNullElse(factor, base.factor()),
                requireNonNullElse(allowanceBytes, base.allowanceBytes()),
                requireNonNullElse(allowancePerCoreBytes, base.allowancePerCoreBytes()),
                requireNonNullElse(graceSeconds, base.graceSeconds()),
                requireNonNullElse(swap, base.swap()));
    }
}
