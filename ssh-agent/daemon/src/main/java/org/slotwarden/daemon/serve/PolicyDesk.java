package org.slotwarden.daemon.serve;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CacheAccounting;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyInForce;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.core.run.Run;
import org.slotwarden.daemon.act.Condor;
import org.slotwarden.daemon.enforce.Guard;
import org.slotwarden.daemon.enforce.OperatorActions;
import org.slotwarden.daemon.record.Journal;
import org.slotwarden.daemon.record.PolicyStore;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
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
    private static final String IGNORE_CACHE = "CGROUP_IGNORE_CACHE_MEMORY";

    private final PolicyStore store;
    private final Guard guard;
    private final OperatorActions actions;
    private final Journal journal;
    private final Condor condor;
    private final Supplier<Snapshot> snapshot;
    private final Supplier<@Nullable String> condorVersion;
    private final Lane changes;
    private final Lane previews;

    public PolicyDesk(
            PolicyStore store,
            Guard guard,
            Journal journal,
            Condor condor,
            Supplier<Snapshot> snapshot,
            Supplier<@Nullable String> condorVersion,
            Scheduler scheduler) {
        this.store = store;
        this.guard = guard;
        this.journal = journal;
        this.condor = condor;
        this.snapshot = snapshot;
        this.condorVersion = condorVersion;
        actions = new OperatorActions(guard, scheduler);
        changes = scheduler.lane("policy");
        previews = scheduler.lane("previews");
    }

    PolicyState current() {
        PolicyInForce now = store.current();
        return new PolicyState(now.revision(), PolicyJson.write(now.policy()));
    }

    CompletableFuture<PolicyPreview> preview(JsonNode wanted) {
        PolicyInForce now = store.current();
        Policy policy = PolicyJson.change(now.policy(), wanted);
        return CompletableFuture.supplyAsync(() -> warnings(policy), previews)
                .thenCompose(warnings -> actions.overLimitUnder(policy)
                        .thenApply(over -> new PolicyPreview(now.revision(), over, warnings)));
    }

    private List<Finding> warnings(Policy policy) {
        if (!policy.enforces()) return List.of();
        String version = condorVersion.get();
        try {
            if (version == null) throw new IOException("the startd has not answered yet");
            Map<String, String> knobs = condor.configured(List.of("PREEMPT", "WANT_HOLD", IGNORE_CACHE));
            String configured = knobs.get(IGNORE_CACHE);
            Boolean ignore = (policy.ignoreCacheMemory() != null || configured == null)
                    ? policy.ignoreCacheMemory()
                    : Boolean.valueOf(configured.strip());
            Finding warning = CacheAccounting.warning(
                    version,
                    requireNonNullElse(snapshot.get().facts().cgroupVersion(), 2),
                    ignore,
                    knobs.get("PREEMPT") + " " + knobs.get("WANT_HOLD"));
            return warning == null ? List.of() : List.of(warning);
        } catch (IOException e) {
            return List.of(Finding.ofNode(
                    "config.unknown",
                    Severity.WARNING,
                    "Cannot tell whether this HTCondor counts page cache against jobs: " + Causes.of(e) + ".",
                    null));
        }
    }

    CompletableFuture<PolicyState> set(Request.SetPolicy request, Actor actor) {
        return CompletableFuture.supplyAsync(
                () -> {
                    PolicyInForce now = store.current();
                    if (request.overRevision() != null && request.overRevision() != now.revision()) {
                        throw new BadInputException("the policy is at revision " + now.revision() + ", not "
                                + request.overRevision() + ": someone else has changed it");
                    }
                    Policy policy = PolicyJson.change(now.policy(), request.changes());
                    Set<String> spared = request.coverRunning()
                            ? Set.of()
                            : snapshot.get().runs().stream().map(Run::id).collect(toSet());
                    try {
                        store.save(now.next(policy, spared));
                    } catch (IOException e) {
                        throw new UncheckedIOException(new IOException(
                                "the policy is unchanged, because it could not be saved: " + Causes.of(e), e));
                    }
                    guard.policyChanged();
                    journal.append(Event.POLICY, null, null, change(now, policy, request.coverRunning(), actor), actor);
                    return current();
                },
                changes);
    }

    private static Finding change(PolicyInForce before, Policy after, boolean coversRunning, Actor actor) {
        JsonNode old = PolicyJson.write(before.policy());
        String differences = PolicyJson.write(after).properties().stream()
                .filter(key -> !key.getValue().equals(old.get(key.getKey())))
                .map(key -> key.getValue().isContainerNode()
                        ? key.getKey()
                        : key.getKey() + " from " + old.path(key.getKey()).asText() + " to "
                                + key.getValue().asText())
                .collect(joining(", "));
        return new Finding(
                "policy.changed",
                Severity.ADVICE,
                null,
                null,
                null,
                null,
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

    CompletableFuture<Void> act(Request.Act request, Actor actor) {
        return actions.act(request, actor);
    }
}
