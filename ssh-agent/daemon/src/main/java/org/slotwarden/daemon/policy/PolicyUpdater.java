package org.slotwarden.daemon.policy;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.policy.Layers;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyInForce;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.daemon.enforce.Enforcer;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.PolicyRevision;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Sizes;

/** Puts a new revision in force atomically, and records it. Use from the changes lane. */
public record PolicyUpdater(
        PolicyStore store,
        Knobs knobs,
        Enforcer enforcer,
        Journal journal,
        Supplier<Snapshot> snapshot,
        Scheduler clock) {
    private static final int MAX_CHANGE_CHARS = 200;

    /**
     * The caller must then apply the knobs, which reconfigures HTCondor.
     *
     * @param actor null when the agent acts by itself; the reason then says why
     */
    void revise(
            Layers layers,
            @Nullable String fileDigest,
            boolean coverRunning,
            @Nullable Actor actor,
            @Nullable String reason)
            throws IOException {
        PolicyInForce now = store.current();
        Policy policy = layers.inForce();
        PolicyState.Expiry override = layers.override();
        knobs.check(now.policy(), policy);
        String oldKnobFile;
        try {
            oldKnobFile = now.policy().knobs().equals(policy.knobs()) ? null : knobs.stage(policy);
        } catch (IOException e) {
            throw new IOException(
                    "the policy is unchanged, because its HTCondor settings could not be put in place: " + Causes.of(e),
                    e);
        }
        PolicyInForce next = now.next(policy, coverRunning ? Set.of() : running());
        try {
            store.save(
                    next,
                    new PolicyStore.Origin(override, fileDigest),
                    new PolicyRevision(
                            next.revision(),
                            PolicyJson.write(policy),
                            override == null ? null : override.policy(),
                            clock.epochMillis(),
                            actor,
                            reason));
        } catch (IOException e) {
            if (oldKnobFile != null) knobs.unstage(oldKnobFile);
            throw new IOException("the policy is unchanged, because it could not be saved: " + Causes.of(e), e);
        }
        enforcer.policyChanged();
        journal.append(Event.POLICY, null, null, describe(now, policy, override, coverRunning, actor), actor, reason);
    }

    private Set<String> running() {
        return snapshot.get().runs().stream()
                .flatMap(run -> Stream.of(run.id(), run.jobKey()))
                .filter(Objects::nonNull)
                .collect(toSet());
    }

    private Finding describe(
            PolicyInForce before,
            Policy after,
            PolicyState.@Nullable Expiry override,
            boolean coversRunning,
            @Nullable Actor actor) {
        String differences = PolicyKeys.describe(PolicyJson.write(before.policy()), PolicyKeys.of(after));
        return FindingKind.POLICY_CHANGED.of(
                (actor == null ? "The agent" : actor.describe())
                        + (differences.isEmpty() ? " applied the same settings again" : " changed " + differences)
                        + (coversRunning
                                ? ", for running and new jobs."
                                : ". Whatever is stricter applies to new jobs only.")
                        + (before.policy().managed() == after.managed()
                                ? ""
                                : after.managed() ? " The policy is now managed." : " The policy is no longer managed.")
                        + (override == null
                                ? ""
                                : " A temporary change of "
                                        + String.join(", ", override.keys().keySet()) + " is in force for "
                                        + Sizes.duration(override.untilMillis() - clock.epochMillis()) + "."),
                null,
                new Evidence()
                        .with("revision", before.revision() + 1)
                        .with(
                                "changed",
                                differences.isEmpty()
                                        ? null
                                        : differences.substring(0, Math.min(differences.length(), MAX_CHANGE_CHARS)))
                        .with("coversRunning", coversRunning)
                        .with("untilMillis", override == null ? null : override.untilMillis())
                        .build());
    }
}
