package org.slotwarden.daemon.policy;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CacheAccounting;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyInForce;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.daemon.act.Condor;
import org.slotwarden.daemon.enforce.Guard;
import org.slotwarden.daemon.enforce.OperatorActions;
import org.slotwarden.daemon.record.Journal;
import org.slotwarden.daemon.record.PolicyStore;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.Request;

/** Previews and makes policy changes, one at a time, on a lane where they may wait for the disk and for HTCondor. */
public final class PolicyDesk {
    private final PolicyStore store;
    private final Guard guard;
    private final OperatorActions actions;
    private final Journal journal;
    private final Condor condor;
    private final KnobKeeper knobs;
    private final Supplier<Snapshot> snapshot;
    private final Lanes lanes;

    /** Previews have their own, so that nobody who only looks can delay a change. */
    public record Lanes(Lane changes, Lane previews) {}

    public PolicyDesk(
            PolicyStore store,
            Guard guard,
            OperatorActions actions,
            Journal journal,
            Condor condor,
            KnobKeeper knobs,
            Supplier<Snapshot> snapshot,
            Lanes lanes) {
        this.store = store;
        this.guard = guard;
        this.actions = actions;
        this.journal = journal;
        this.condor = condor;
        this.knobs = knobs;
        this.snapshot = snapshot;
        this.lanes = lanes;
    }

    public PolicyState current() {
        PolicyInForce now = store.current();
        return new PolicyState(now.revision(), PolicyJson.write(now.policy()));
    }

    /** The policy that a change would make, if it is valid here. Safe for any thread that may wait. */
    public Policy checked(JsonNode changes) throws IOException {
        Policy before = store.current().policy();
        Policy policy = PolicyJson.change(before, changes);
        knobs.check(before.knobs(), policy.knobs());
        return policy;
    }

    public CompletableFuture<PolicyPreview> preview(JsonNode wanted) {
        long revision = store.current().revision();
        return lanes.previews()
                .supply(() -> checked(wanted))
                .thenComposeAsync(
                        policy -> {
                            List<Finding> warnings = warnings(policy);
                            return actions.overLimitUnder(policy)
                                    .thenApply(over -> new PolicyPreview(revision, over, warnings));
                        },
                        lanes.previews());
    }

    private List<Finding> warnings(Policy policy) {
        if (!policy.enforces()) return List.of();
        StartdAds ads = snapshot.get().ads();
        try {
            if (ads == null || ads.version() == null) throw new IOException("the startd has not answered yet");
            Knob knob = Knob.CGROUP_IGNORE_CACHE_MEMORY;
            Map<String, String> values = new HashMap<>();
            condor.settings(Knob.Reader.STARTD, false, List.of("PREEMPT", "WANT_HOLD", knob.name()))
                    .forEach((name, setting) -> values.put(name, setting.value()));
            String ignore = policy.knobs().getOrDefault(knob, values.get(knob.name()));
            Finding warning = CacheAccounting.warning(
                    ads.version(),
                    requireNonNullElse(snapshot.get().facts().cgroupVersion(), 2),
                    ignore == null ? null : Boolean.valueOf(ignore.strip()),
                    values.get("PREEMPT") + " " + values.get("WANT_HOLD"));
            return warning == null ? List.of() : List.of(warning);
        } catch (IOException e) {
            return List.of(Finding.ofNode(
                    "config.unknown",
                    Severity.WARNING,
                    "Cannot tell whether this HTCondor counts page cache against jobs: " + Causes.of(e) + ".",
                    null));
        }
    }

    public CompletableFuture<PolicyState> set(Request.SetPolicy request, Actor actor) {
        return lanes.changes().supply(() -> {
            long revision = store.current().revision();
            if (request.overRevision() != null && request.overRevision() != revision)
                throw new BadInputException("the policy is at revision " + revision + ", not " + request.overRevision()
                        + ": someone else has changed it");
            change(request.changes(), request.coverRunning(), actor, null);
            lanes.changes().execute(knobs::apply);
            return current();
        });
    }

    /** For the lane of changes. The knobs are the caller's to apply. */
    public void change(JsonNode changes, boolean coverRunning, Actor actor, @Nullable String reason)
            throws IOException {
        Policy policy = checked(changes);
        PolicyInForce now = store.current();
        Set<String> spared = coverRunning
                ? Set.of()
                : snapshot.get().runs().stream()
                        .flatMap(run -> Stream.of(run.id(), run.jobKey()))
                        .filter(Objects::nonNull)
                        .collect(toSet());
        try {
            store.save(now.next(policy, spared));
        } catch (IOException e) {
            throw new IOException("the policy is unchanged, because it could not be saved: " + Causes.of(e), e);
        }
        guard.policyChanged();
        journal.append(Event.POLICY, null, null, describe(now, policy, coverRunning, actor), actor, reason);
    }

    private static Finding describe(PolicyInForce before, Policy after, boolean coversRunning, Actor actor) {
        JsonNode old = PolicyJson.write(before.policy());
        Stream<String> settings = PolicyJson.write(after).properties().stream()
                .filter(key ->
                        !key.getKey().equals("htcondor") && !key.getValue().equals(old.get(key.getKey())))
                .map(key -> key.getValue().isContainerNode()
                        ? key.getKey()
                        : key.getKey() + " from " + old.path(key.getKey()).asText() + " to "
                                + key.getValue().asText());
        Map<Knob, String> oldKnobs = before.policy().knobs();
        Stream<String> knobs = Arrays.stream(Knob.values())
                .filter(knob ->
                        !Objects.equals(oldKnobs.get(knob), after.knobs().get(knob)))
                .map(knob -> knob + " from " + oldKnobs.getOrDefault(knob, "the site's value") + " to "
                        + after.knobs().getOrDefault(knob, "the site's value"));
        String differences = Stream.concat(settings, knobs).collect(joining(", "));
        return Finding.ofNode(
                "policy.changed",
                Severity.ADVICE,
                actor.describe()
                        + (differences.isEmpty() ? " applied the same policy again" : " changed " + differences)
                        + (coversRunning
                                ? ", for running and new jobs."
                                : ". Whatever is stricter applies to new jobs only."),
                null,
                new Evidence()
                        .with("revision", before.revision() + 1)
                        .with("coversRunning", coversRunning)
                        .build());
    }
}
