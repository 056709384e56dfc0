package org.slotwarden.app.rollout;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.connect.NodeLink;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.model.StartdRestart;
import org.slotwarden.protocol.wire.Request;

/** An agent as a rollout sees it: a policy with revisions, the runs that have ended, and a startd that can drain. */
final class ModelNode {
    static final JsonNode CHANGE = PolicyKeys.typed(List.of("mode=hard"));

    final String name;
    boolean online = true;
    boolean refusing;

    long revision;
    int changesTaken;
    long changedMillis;
    boolean changedByOthers;
    boolean draining;
    /** How the new policy ends this node's jobs, or null if it ends none. */
    final @Nullable String harm;

    private final Timeline time;
    private final List<RunRecord> ended = new ArrayList<>();
    private ObjectNode policy = PolicyKeys.typed(List.of("mode=observe"));
    private long sinceMillis;
    private boolean restarted;

    ModelNode(String name, @Nullable String harm, Timeline time) {
        this.name = name;
        this.harm = harm;
        this.time = time;
    }

    boolean hasChange() {
        return PolicyKeys.missing(policy, CHANGE).isEmpty();
    }

    Object answer(Request request) throws NodeLink.Refusal {
        if (request instanceof Request.GetPolicy) return state();
        if (request instanceof Request.GetRuns runs)
            return ended.stream()
                    .filter(run -> run.lastSeenMillis() >= runs.fromMillis())
                    .toArray(RunRecord[]::new);
        if (request instanceof Request.GetRestart)
            return new StartdRestart(hasChange() && !restarted, restarted ? 0 : 1, time.millis(), null, null, null);
        if (refusing) throw new NodeLink.Refusal("No space left on device");
        if (request instanceof Request.SetPolicy set) return take(set);
        drain();
        return true;
    }

    private PolicyState take(Request.SetPolicy set) throws NodeLink.Refusal {
        if (set.overRevision() != null && !Objects.equals(set.overRevision(), revision))
            throw new NodeLink.Refusal("it is at revision " + revision);
        revise(set.changes());
        if (set.changes().equals(CHANGE)) {
            changesTaken++;
            changedMillis = time.millis();
            if (harm != null) for (int i = 1; i <= 3; i++) time.after(1000L * i, () -> endJob(harm));
        }
        return state();
    }

    /** Another operator sets something else, or takes the mode elsewhere. */
    void changeByOthers() {
        changedByOthers = true;
        revise(PolicyKeys.typed(List.of(time.chance(0.5) ? "mode=soft" : "factor=" + (2 + revision))));
    }

    private void revise(JsonNode changes) {
        policy = policy.deepCopy().setAll((ObjectNode) changes);
        revision++;
        sinceMillis = time.millis();
        time.note(name + " is at revision " + revision + ": " + policy);
    }

    void endJob(String how) {
        time.note("a job on " + name + " ends: " + how);
        ended.add(new RunRecord(
                "run" + ended.size(),
                "slot1",
                null,
                null,
                null,
                null,
                null,
                1,
                null,
                null,
                0,
                time.millis(),
                how,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null));
    }

    private void drain() {
        if (draining || restarted) return;
        draining = true;
        time.note(name + " drains");
        time.after(time.random.nextLong(5000, 90_000), () -> {
            draining = false;
            restarted = true;
            time.note(name + " has restarted");
        });
    }

    private PolicyState state() {
        return new PolicyState(revision, policy, sinceMillis, null);
    }
}
