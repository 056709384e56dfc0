package org.slotwarden.daemon.policy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.Layers;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.PolicyRevision;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.Request;

/** Takes operators' policy changes, one at a time, on a lane where they may wait for the disk and for HTCondor. */
public final class PolicyService {
    private static final int MAX_REASON_CHARS = 500;
    private static final int MAX_OVERRIDE_SECONDS = Request.SetPolicy.MAX_DAYS * 86_400;

    private final PolicyUpdater updater;
    private final PolicyStore store;
    private final Lane lane;

    /** Previews have their own lane, so that a read-only client cannot delay a change. */
    public record Lanes(Lane changes, Lane previews) {}

    public PolicyService(PolicyUpdater updater, Lane lane) {
        this.updater = updater;
        this.lane = lane;
        store = updater.store();
    }

    public PolicyState current() {
        return store.state();
    }

    public List<PolicyRevision> revisions() {
        return store.revisions();
    }

    /** The policy that a change would make, if it is valid here. Safe for any thread that may block. */
    public Policy checked(JsonNode changes) throws IOException {
        Policy before = store.current().policy();
        Policy policy = PolicyJson.change(before, changes);
        requireSameOwner(before, policy);
        updater.knobs().check(before, policy);
        return policy;
    }

    public CompletableFuture<PolicyState> set(Request.SetPolicy request, Actor actor) {
        String reason = reason(request.reason());
        Integer seconds = request.forSeconds();
        if (seconds != null && (seconds < 1 || seconds > MAX_OVERRIDE_SECONDS))
            throw new BadInputException("forSeconds is " + seconds + "; expected 1 to " + MAX_OVERRIDE_SECONDS);
        return lane.supply(() -> {
            try {
                long revision = store.current().revision();
                if (request.overRevision() != null && request.overRevision() != revision)
                    throw new BadInputException("the policy is at revision " + revision + ", not "
                            + request.overRevision() + ": someone else has changed it");
                change(request.changes(), request.coverRunning(), seconds, actor, reason);
            } catch (IOException | BadInputException e) {
                Finding refusal =
                        FindingKind.ACTION_POLICY_REFUSED.of("Did not change the policy: " + Causes.of(e) + ".", null);
                updater.journal().append(Event.ACTION, null, null, refusal, actor, reason);
                throw e;
            }
            lane.execute(updater.knobs()::apply);
            return current();
        });
    }

    /** What an operator typed, fit for the audit record. */
    public static @Nullable String reason(@Nullable String typed) {
        if (typed != null && typed.length() > MAX_REASON_CHARS)
            throw new BadInputException("reason is longer than " + MAX_REASON_CHARS + " characters");
        return typed == null || typed.isBlank() ? null : typed.strip();
    }

    /**
     * Call on the changes lane. The caller must then apply the knobs.
     *
     * @param forSeconds null for a permanent change, which outlasts any temporary change in force
     */
    public void change(
            JsonNode changes, boolean coverRunning, @Nullable Integer forSeconds, Actor actor, @Nullable String reason)
            throws IOException {
        Layers now = store.layers();
        requireSameOwner(now.inForce(), PolicyJson.change(now.inForce(), changes));
        Layers next = forSeconds == null
                ? now.changed(changes)
                : now.overridden(changes, updater.clock().epochMillis() + forSeconds * 1000L);
        if (!next.lasting().equals(now.lasting())) requireUnmanaged();
        updater.revise(next, store.fileDigest(), coverRunning, actor, reason);
    }

    private static void requireSameOwner(Policy before, Policy after) {
        if (after.managed() != before.managed()) throw new BadInputException(PolicyJson.ONLY_THE_FILE);
    }

    public void requireUnmanaged() {
        if (store.current().policy().managed())
            throw new BadInputException("this policy is managed: change its file, or make a temporary change");
    }
}
