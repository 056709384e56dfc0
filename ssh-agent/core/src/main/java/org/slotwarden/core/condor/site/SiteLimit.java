package org.slotwarden.core.condor.site;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.condor.KnobSetting;
import org.slotwarden.protocol.model.Limit;

/**
 * The kernel limit that HTCondor gives the ordinary job of {@link ProbeAds}.
 *
 * @param limit null if the limit's expression could not be evaluated
 * @param swaps whether a job at that limit is paged out, and not killed
 */
public record SiteLimit(@Nullable Limit limit, boolean swaps) {
    public static final String EXPRESSION = "CGROUP_HARD_MEMORY_LIMIT_EXPR";
    private static final String NO_SWAP = "DISABLE_SWAP_FOR_JOB";

    /** The starter's knobs that {@link #of} needs. */
    public static final List<String> KNOBS = List.of(EXPRESSION, NO_SWAP);

    public static SiteLimit of(
            CondorConfig config, Map<String, KnobSetting> starter, SiteNode node, Evaluator condor, long nowSeconds)
            throws IOException {
        String policy = config.limitPolicy(node.version());
        KnobSetting expression = starter.get(EXPRESSION);
        KnobSetting noSwap = starter.get(NO_SWAP);
        boolean contained =
                !config.text(Knob.BASE_CGROUP).isEmpty() && node.version().makesCgroups(node.cgroupVersion());
        Limit limit = Limit.UNLIMITED;
        if (contained && policy.equals("hard")) limit = new Limit(ProbeAds.REQUEST_MIB * MIB);
        if (contained
                && policy.equals("custom")
                && node.version().hasCustomPolicy()
                && expression != null
                && !expression.value().isBlank()) {
            Long mib = condor.evaluate(List.of(ProbeAds.running(0, nowSeconds)), List.of(expression.value()))
                    .get(0)
                    .get(0);
            limit = mib == null ? null : mib <= 0 || mib > 1L << 40 ? Limit.UNLIMITED : new Limit(mib * MIB);
        }
        boolean forbidden = !Limit.UNLIMITED.equals(limit)
                && node.version()
                        .disablesSwap(
                                node.cgroupVersion(),
                                noSwap == null
                                        ? null
                                        : Boolean.valueOf(noSwap.value().strip()));
        return new SiteLimit(limit, node.hasSwap() && !forbidden);
    }
}
