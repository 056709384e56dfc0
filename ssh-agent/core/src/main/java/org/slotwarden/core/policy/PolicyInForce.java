package org.slotwarden.core.policy;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.run.Run;
import org.slotwarden.protocol.model.Limit;

/**
 * The current policy, and the earlier policies that still protect runs that began under them.
 *
 * @param spared runs that an operator kept out of a change; they get the laxer of their earlier policy and the current policy
 */
public record PolicyInForce(long revision, Policy policy, List<Spared> spared) {
    public static final PolicyInForce INITIAL = new PolicyInForce(0, Policy.DEFAULT, List.of());

    /** @param runIds run ids, and the same runs' {@link Run#jobKey()} */
    public record Spared(Policy policy, Set<String> runIds) {}

    public Terms termsFor(Run run, long provisionedBytes, @Nullable Limit siteLimit, int nodeCpus) {
        Terms terms = policy.termsFor(run.job(), provisionedBytes, siteLimit, nodeCpus);
        for (Spared earlier : spared) {
            if (earlier.runIds().contains(run.id())
                    || (run.jobKey() != null && earlier.runIds().contains(run.jobKey())))
                terms = terms.laxest(earlier.policy().termsFor(run.job(), provisionedBytes, siteLimit, nodeCpus));
        }
        return terms;
    }

    /** @param running the runs that the change is not to make stricter */
    public PolicyInForce next(Policy changed, Set<String> running) {
        List<Spared> kept = new ArrayList<>();
        for (Spared earlier : spared) {
            Set<String> left =
                    earlier.runIds().stream().filter(running::contains).collect(toSet());
            if (!left.isEmpty()) kept.add(new Spared(earlier.policy(), left));
        }
        if (!running.isEmpty()) {
            kept.removeIf(earlier -> earlier.policy().equals(policy));
            kept.add(new Spared(policy, Set.copyOf(running)));
        }
        return new PolicyInForce(revision + 1, changed, List.copyOf(kept));
    }
}
