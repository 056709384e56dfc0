package org.slotwarden.daemon.policy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.Layers;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.daemon.node.PolicyFile;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.watch.Sampler;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;

/** Applies the policy file, and ends expired temporary changes. Use from the changes lane. */
public final class PolicyUpkeep {
    private static final long POLL_MILLIS = 5000;
    private static final long RETRY_MILLIS = 60_000;
    private static final long NAMING_MILLIS = 300_000;

    private final PolicyUpdater updater;
    private final PolicyStore store;
    private final PolicyFile file;
    private final Scheduler clock;
    private final Map<Long, Long> steadyEnds = new HashMap<>();
    /** Expiry times from before this agent started. The clock may not be set yet, so these follow the wall clock. */
    private volatile Set<Long> inheritedEnds = Set.of();

    private boolean begun;
    private @Nullable String seenDigest;
    private long fileAfterMillis;
    private long expiryAfterMillis;
    private volatile @Nullable String fileProblem;
    private volatile @Nullable String expiryProblem;

    public PolicyUpkeep(PolicyUpdater updater, PolicyFile file) {
        this.updater = updater;
        this.file = file;
        store = updater.store();
        clock = updater.clock();
    }

    /** Only known jobs can be spared a stricter policy, so changes first wait a while for the startd to name the jobs. */
    public void start(Lane lane, Supplier<Sampler.Sampled> last) {
        inheritedEnds = Set.copyOf(store.layers().untilMillis().values());
        long latestMillis = clock.steadyMillis() + NAMING_MILLIS;
        lane.every(POLL_MILLIS, POLL_MILLIS, () -> {
            Sampler.Sampled now = last.get();
            begun = begun
                    || clock.steadyMillis() >= latestMillis
                    || (now.complete()
                            && now.runs().stream().allMatch(run -> run.job() != null || run.starter() == null));
            timeOverrides();
            if (!begun) return;
            followFile();
            endOverride();
        });
    }

    private void followFile() {
        try {
            byte[] text = file.read().orElse(null);
            String digest = text == null ? null : UUID.nameUUIDFromBytes(text).toString();
            // Not every tool replaces a file atomically, so wait until two reads agree.
            if (!Objects.equals(digest, seenDigest)) {
                seenDigest = digest;
                fileAfterMillis = 0;
                return;
            }
            if (!Objects.equals(digest, store.fileDigest())) {
                if (clock.steadyMillis() < fileAfterMillis) return;
                fileAfterMillis = clock.steadyMillis() + RETRY_MILLIS;
                Layers now = store.layers();
                if (text == null)
                    revise(now.under(now.lasting().withManaged(false)), null, file.name() + " was removed.");
                else revise(now.under(wanted(text)), digest, "From " + file.name() + ".");
            }
            fileProblem = null;
        } catch (IOException | BadInputException e) {
            fileProblem = Causes.of(e);
        }
    }

    private Policy wanted(byte[] text) {
        Policy policy = PolicyJson.parse(text, file.name());
        if (store.problem() != null && !policy.managed())
            throw new BadInputException(
                    "the stored policy cannot be read, and may be newer than this file, which is not marked managed");
        return policy;
    }

    /** Converts expiry times to the steady clock, so that setting the clock does not alter a temporary change's length. */
    private void timeOverrides() {
        Collection<Long> ends = store.layers().untilMillis().values();
        steadyEnds.keySet().removeIf(end -> !ends.contains(end) || inheritedEnds.contains(end));
        for (long end : ends) steadyEnds.putIfAbsent(end, clock.steadyMillis() + end - clock.epochMillis());
    }

    private void endOverride() {
        Layers now = store.layers();
        Set<String> expired = new HashSet<>();
        now.untilMillis().forEach((key, end) -> {
            if (steadyEnds.getOrDefault(end, Long.MAX_VALUE) <= clock.steadyMillis()) expired.add(key);
        });
        if (expired.isEmpty()) {
            expiryProblem = null;
        } else if (clock.steadyMillis() >= expiryAfterMillis) {
            try {
                revise(now.without(expired), store.fileDigest(), "A temporary change has expired.");
            } catch (IOException | BadInputException e) {
                expiryProblem = Causes.of(e);
                expiryAfterMillis = clock.steadyMillis() + RETRY_MILLIS;
            }
        }
    }

    private void revise(Layers next, @Nullable String digest, String reason) throws IOException {
        updater.revise(next, digest, false, null, reason);
        updater.knobs().apply();
    }

    /** Safe for any thread. */
    public List<Finding> findings() {
        List<Finding> findings = new ArrayList<>();
        if (fileProblem != null)
            findings.add(FindingKind.AGENT_POLICY_FILE.of(
                    "The policy file was not taken, and the last good policy stays in force: " + fileProblem + ".",
                    "Mend " + file.name() + ". To try a file first: slotwarden-agent policy check FILE."));
        if (expiryProblem != null)
            findings.add(FindingKind.AGENT_OVERRIDE_OVERDUE.of(
                    "A temporary change has expired but is still in force: " + expiryProblem + ".",
                    "Mend that. The agent keeps trying."));
        return findings;
    }
}
