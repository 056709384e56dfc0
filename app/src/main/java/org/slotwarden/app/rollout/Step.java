package org.slotwarden.app.rollout;

import com.fasterxml.jackson.databind.JsonNode;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.incident.Remedy;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.wire.Wire;

/**
 * One node's part in a rollout.
 *
 * @param fromRevision the revision that the operator saw; the change is made only if the node is still at that revision
 * @param undo the node's previous values for the changed keys; null until the change is about to be sent
 * @param expectedRuns the runs that the preview said would be held; null if there was no preview, and running jobs are then spared
 * @param endsOverride whether the change replaces an override, which a rollback does not bring back
 * @param restartMillis when the startd's restart was requested
 * @param note the reason for the current state
 * @param fix null for a policy change. For a fix, {@code changes} is empty, and the revision and the undo are unused
 */
@RecordBuilder
public record Step(
        String node,
        State state,
        long fromRevision,
        JsonNode changes,
        @Nullable JsonNode undo,
        boolean endsOverride,
        @Nullable List<String> expectedRuns,
        @Nullable Watch watch,
        Restart restart,
        long restartMillis,
        @Nullable String note,
        @Nullable FixPart fix)
        implements StepBuilder.With {
    public enum State {
        LEFT_OUT,
        /** The node already had the new settings. */
        SAME,
        PENDING,
        /** The change may or may not have reached the node. */
        SENT,
        SOAKING,
        CHANGED,
        /** Someone else has changed the node's policy, or made or undone the same fix. */
        CONFLICT,
        FAILED,
        /** The undo may or may not have reached the node. */
        REVERTING,
        REVERTED
    }

    /** The progress of a peaceful restart of the node's startd. */
    public enum Restart {
        NONE,
        WAITING,
        ASKED,
        DRAINING,
        DONE
    }

    /**
     * What the node is compared with after its change.
     *
     * @param nodeMillis when the count of holds began, by the node's clock
     * @param consoleMillis the same moment, by the console's clock
     * @param troubles the kinds of finding that the node had before the change
     * @param holds requeues and OOM kills count too, here and in the usual rate
     */
    public record Watch(long nodeMillis, long consoleMillis, int usualHoldsPerHour, List<String> troubles, int holds) {}

    /**
     * A fix that is made in place of a policy change.
     *
     * @param remedy with this node's own values
     * @param sinceMillis a moment before the fix was first sent, by the node's clock; 0 until then
     */
    public record FixPart(Remedy remedy, long sinceMillis) {}

    /** Whether the change may ever have reached the node. */
    boolean wasSent() {
        return watch != null;
    }

    public boolean is(State... states) {
        return List.of(states).contains(state);
    }

    /** Whether the node was given a setting that needs a restart, and the rollout has not restarted the startd. */
    boolean leftForNextRestart() {
        return is(State.CHANGED)
                && restart == Restart.NONE
                && (changes.has(PolicyJson.SAFE_OVERCOMMIT)
                        || Stream.of(Knob.values())
                                .anyMatch(knob -> knob.needsRestart() && changes.has(PolicyJson.KNOB_PREFIX + knob)));
    }

    public boolean mayRestart() {
        return restart == Restart.WAITING && is(State.CHANGED, State.SAME);
    }

    public boolean draining() {
        return restart == Restart.ASKED || restart == Restart.DRAINING;
    }

    static Step of(String node, State state, long fromRevision, JsonNode changes, @Nullable List<String> expectedRuns) {
        return new Step(
                node, state, fromRevision, changes, null, false, expectedRuns, null, Restart.NONE, 0, null, null);
    }

    static Step of(String node, Remedy remedy) {
        return new Step(
                node,
                State.PENDING,
                0,
                Wire.JSON.createObjectNode(),
                null,
                false,
                null,
                null,
                Restart.NONE,
                0,
                null,
                new FixPart(remedy, 0));
    }

    Step sending(FixPart part, Watch before) {
        return new Step(node, State.SENT, 0, changes, null, false, null, before, restart, 0, null, part);
    }

    Step in(State next, @Nullable String why) {
        return withState(next).withNote(why);
    }

    Step sending(JsonNode exactly, PolicyState over, Watch before) {
        boolean overridden = over.override() != null
                && over.override().keys().keySet().stream().anyMatch(exactly::has);
        return new Step(
                node,
                State.SENT,
                fromRevision,
                exactly,
                PolicyKeys.values(over.lasting(), exactly),
                overridden,
                expectedRuns,
                before,
                restart,
                restartMillis,
                null,
                null);
    }

    Step askedToRestart(long nowMillis) {
        return withRestart(Restart.ASKED).withRestartMillis(nowMillis);
    }

    /** The step as a rollback begins. A change that seemed not to arrive may only have been slow, so the node is asked again. */
    Step forRollback() {
        Step step = restart == Restart.WAITING ? withRestart(Restart.NONE) : this;
        if (is(State.SOAKING, State.CHANGED)) return step.in(State.REVERTING, null);
        // A fix that has failed may have been made in part.
        if (fix != null) return wasSent() && !is(State.CONFLICT, State.REVERTED) ? in(State.REVERTING, null) : this;
        return is(State.PENDING, State.FAILED) && undo != null ? step.in(State.SENT, null) : step;
    }

    /** Which policy the rollout has left the node on: "old", "new", "other", "untouched" or "unknown". */
    public String policy() {
        return switch (state) {
            case LEFT_OUT -> "untouched";
            case PENDING, FAILED -> "old";
            case REVERTED -> endsOverride ? "other" : "old";
            case SAME, SOAKING, CHANGED -> "new";
            case CONFLICT -> "other";
            case SENT, REVERTING -> "unknown";
        };
    }

    public String describe() {
        String words = switch (state) {
            case LEFT_OUT -> "Left out";
            case SAME -> "Had it already";
            case PENDING -> "Pending";
            case SENT -> "Sent, and not confirmed";
            case SOAKING -> draining() ? "Changed" : "Changed, and being watched";
            case CHANGED -> "Changed";
            case CONFLICT -> "Someone else changed it";
            case FAILED -> "Failed";
            case REVERTING -> "Rolling back";
            case REVERTED -> endsOverride ? "Rolled back, without the temporary change that it had" : "Rolled back";
        };
        String startd = switch (restart) {
            case NONE -> "";
            case WAITING -> is(State.SAME, State.CHANGED) ? "; waits its turn to restart" : "";
            case ASKED, DRAINING -> "; draining for its restart";
            case DONE -> "; restarted";
        };
        return words + startd + (note == null ? "" : ": " + note);
    }
}
