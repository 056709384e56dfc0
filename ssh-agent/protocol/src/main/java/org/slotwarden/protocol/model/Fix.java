package org.slotwarden.protocol.model;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Something that the agent can do about a finding. A client requests a fix by sending it back unchanged.
 *
 * @param label a few words for a button
 * @param target a run, a leftover cgroup, a group of held jobs or a global job id
 * @param knobs for {@link #SET_KNOBS}: values by name; an empty value restores the site's own setting
 */
public record Fix(
        String action,
        @Nullable String label,
        @Nullable String target,
        @Nullable Map<String, String> knobs) {

    public static final String LIFT_THROTTLE = FindingKind.ACTION_LIFT_THROTTLE.action();
    public static final String ADOPT = FindingKind.ACTION_ADOPT.action();
    public static final String REMOVE_LEFTOVER = FindingKind.ACTION_REMOVE_LEFTOVER.action();
    public static final String SET_KNOBS = FindingKind.ACTION_SET_KNOBS.action();
    public static final String RESTART_STARTD = FindingKind.ACTION_RESTART_STARTD.action();
    public static final String CLOSE_NODE = FindingKind.ACTION_CLOSE_NODE.action();
    /** Takes a duration such as "2h" as target. */
    public static final String CLOSE_NODE_FOR = FindingKind.ACTION_CLOSE_NODE_FOR.action();

    public static final String REOPEN_NODE = FindingKind.ACTION_REOPEN_NODE.action();
    public static final String RELEASE_JOB = FindingKind.ACTION_RELEASE_JOB.action();
    public static final String RELEASE_HELD = FindingKind.ACTION_RELEASE_HELD.action();
    public static final String REMOVE_HELD = FindingKind.ACTION_REMOVE_HELD.action();
    public static final String CANCEL_CLEANUP = FindingKind.ACTION_CANCEL_CLEANUP.action();
    public static final String RESUME_CLEANUP = FindingKind.ACTION_RESUME_CLEANUP.action();

    /** The actions that end no job and change no configuration, which a policy may therefore make automatic. */
    public static final List<String> HARMLESS = List.of(ADOPT, LIFT_THROTTLE, REMOVE_LEFTOVER);

    /** For each action with a lasting effect, the action that undoes it on the same target. Knobs are undone through the policy. */
    private static final Map<String, String> UNDONE_BY = Map.of(
            CLOSE_NODE,
            REOPEN_NODE,
            CLOSE_NODE_FOR,
            REOPEN_NODE,
            FindingKind.ACTION_CAP_SERVICE.action(),
            FindingKind.ACTION_UNCAP_SERVICE.action());

    public static Fix of(String action, String label, @Nullable String target) {
        return new Fix(action, label, target, null);
    }

    /** Whether both fixes have the same action and target, and {@code other} sets all of this fix's knobs, to any values. */
    public boolean sameAs(Fix other) {
        return action.equals(other.action)
                && Objects.equals(target, other.target)
                && (knobs == null
                        || (other.knobs != null && other.knobs.keySet().containsAll(knobs.keySet())));
    }

    /** Whether this fix ends jobs irreversibly. */
    public boolean destroys() {
        return action.equals(REMOVE_HELD) || action.equals(FindingKind.ACTION_ABORT_FUSE.action());
    }

    public boolean closes() {
        return action.equals(CLOSE_NODE) || action.equals(CLOSE_NODE_FOR);
    }

    /** The fix that undoes this fix, or null. */
    public @Nullable Fix undo() {
        String back = UNDONE_BY.get(action);
        return back == null ? null : new Fix(back, null, target, null);
    }

    public static Fix ofKnob(String label, String knob, String value) {
        return new Fix(SET_KNOBS, label, null, Map.of(knob, value));
    }
}
