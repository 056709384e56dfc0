package org.slotwarden.daemon.policy;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.daemon.node.PolicyFile;
import org.slotwarden.daemon.record.PolicyStore;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;

/** The changes that no operator asks for: it takes up the policy file, and ends overrides. For the lane of changes. */
public final class PolicyUpkeep {
    private static final long POLL_MILLIS = 5000;
    private static final long RETRY_MILLIS = 60_000;

    private final Reviser reviser;
    private final PolicyStore store;
    private final PolicyFile file;
    private final Scheduler clock;
    private @Nullable String seenDigest;
    private long fileAfterMillis;
    private long expiryAfterMillis;
    private volatile @Nullable String fileProblem;
    private volatile @Nullable String expiryProblem;

    public PolicyUpkeep(Reviser reviser, PolicyFile file) {
        this.reviser = reviser;
        this.file = file;
        store = reviser.store();
        clock = reviser.clock();
    }

    /** Not before the first sample, or running jobs would not be spared. */
    public void start(Lane lane) {
        lane.every(POLL_MILLIS, POLL_MILLIS, () -> {
            followFile();
            endOverride();
        });
    }

    private void followFile() {
        try {
            byte[] text = file.read().orElse(null);
            String digest = text == null ? null : UUID.nameUUIDFromBytes(text).toString();
            // Not every tool replaces a file in one step, so it must read the same twice.
            if (!Objects.equals(digest, seenDigest)) {
                seenDigest = digest;
                fileAfterMillis = 0;
                return;
            }
            if (!Objects.equals(digest, store.origin().fileDigest())) {
                if (clock.steadyMillis() < fileAfterMillis) return;
                fileAfterMillis = clock.steadyMillis() + RETRY_MILLIS;
                if (text == null)
                    take(
                            PolicyJson.read(store.state().lasting()).withManaged(false),
                            null,
                            file.name() + " was removed.");
                else take(PolicyJson.parse(text, file.name()), digest, "From " + file.name() + ".");
            }
            fileProblem = null;
        } catch (IOException | BadInputException e) {
            fileProblem = Causes.of(e);
        }
    }

    /** An override stays on top of the new file: it may be all that keeps jobs from being held. */
    private void take(Policy lasting, @Nullable String digest, String reason) throws IOException {
        PolicyState now = store.state();
        Policy policy = PolicyJson.change(lasting, PolicyKeys.missing(now.lasting(), PolicyKeys.of(now.policy())));
        PolicyState.Expiry override = policy.equals(lasting)
                ? null
                : new PolicyState.Expiry(requireNonNull(now.override()).untilMillis(), PolicyJson.write(lasting));
        revise(policy, new PolicyStore.Origin(override, digest), reason);
    }

    private void endOverride() {
        PolicyStore.Origin origin = store.origin();
        PolicyState.Expiry override = origin.override();
        if (override == null || clock.epochMillis() < override.untilMillis()) {
            expiryProblem = null;
        } else if (clock.steadyMillis() >= expiryAfterMillis) {
            try {
                revise(
                        PolicyJson.read(override.policy()),
                        new PolicyStore.Origin(null, origin.fileDigest()),
                        "The override has expired.");
            } catch (IOException | BadInputException e) {
                expiryProblem = Causes.of(e);
                expiryAfterMillis = clock.steadyMillis() + RETRY_MILLIS;
            }
        }
    }

    private void revise(Policy policy, PolicyStore.Origin origin, String reason) throws IOException {
        reviser.revise(policy, origin, false, null, reason);
        reviser.knobs().apply();
    }

    /** Safe for any thread. */
    public List<Finding> findings() {
        List<Finding> findings = new ArrayList<>();
        if (fileProblem != null)
            findings.add(Finding.ofNode(
                    "agent.policy-file",
                    Severity.WARNING,
                    "The policy file was not taken, and the last good policy stays in force: " + fileProblem + ".",
                    "Mend " + file.name() + ". To try a file first: slotwarden-agent policy check FILE."));
        if (expiryProblem != null)
            findings.add(Finding.ofNode(
                    "agent.override-overdue",
                    Severity.WARNING,
                    "An override has expired but is still in force: " + expiryProblem + ".",
                    "Mend that. The agent keeps trying."));
        return findings;
    }
}
