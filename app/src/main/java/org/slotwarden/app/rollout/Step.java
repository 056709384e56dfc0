package org.slotwarden.app.rollout;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One node's part in a rollout.
 *
 * @param fromRevision the revision that the operator saw; the change is made over that one or not at all
 * @param undo what it had for those keys; null until the change is about to be sent
 * @param expectedRuns those that the preview said would be held; null if there was no preview, and running jobs are then spared
 * @param note why it is as it is
 */
public record Step(
        String node,
        State state,
        long fromRevision,
        JsonNode changes,
        @Nullable JsonNode undo,
        @Nullable List<String> expectedRuns,
        @Nullable Watch watch,
        Restart restart,
        @Nullable String note) {
    /** Where the node stands. */
    public enum State {
        LEFT_OUT,
        /** It had the new settings already. */
        SAME,
        PENDING,
        /** The change may have reached it, or not. */
        SENT,
        SOAKING,
        CHANGED,
        /** Someone else has changed its policy. */
        CONFLICT,
        FAILED,
        /** The undo may have reached it, or not. */
        REVERTING,
        REVERTED
    }

    /** A peaceful restart of its startd. */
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
     * @param consoleMillis the same by ours
     * @param troubles the kinds of finding that it had before
     */
    public record Watch(long nodeMillis, long consoleMillis, int usualHoldsPerHour, List<String> troubles, int holds) {}

    public boolean is(State... states) {
        return List.of(states).contains(state);
    }

    boolean mayRestart() {
        return restart == Restart.WAITING && is(State.CHANGED, State.SAME);
    }

    public boolean draining() {
        return restart == Restart.ASKED || restart == Restart.DRAINING;
    }

    Step in(State next, @Nullable String why) {
        return new Step(node, next, fromRevision, changes, undo, expectedRuns, watch, restart, why);
    }

    Step sending(JsonNode exactly, JsonNode undoing, Watch before) {
        return new Step(node, State.SENT, fromRevision, exactly, undoing, expectedRuns, before, restart, null);
    }

    Step with(Watch next) {
        return new Step(node, state, fromRevision, changes, undo, expectedRuns, next, restart, note);
    }

    Step with(Restart next) {
        return new Step(node, state, fromRevision, changes, undo, expectedRuns, watch, next, note);
    }

    /** Which policy the rollout has left it on: "old", "new", "other" or "unknown". */
    public String policy() {
        return switch (state) {
            case LEFT_OUT, PENDING, FAILED, REVERTED -> "old";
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
            case SOAKING -> "Soaking";
            case CHANGED -> "Changed";
            case CONFLICT -> "Someone else changed it";
            case FAILED -> "Refused";
            case REVERTING -> "Rolling back";
            case REVERTED -> "Rolled back";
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
