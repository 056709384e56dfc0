package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * One of HTCondor's knobs that the policy sets.
 *
 * @param state {@link #IN_FORCE}, {@link #NEW_JOBS}, {@link #AWAITS_RESTART}, {@link #OVERRIDDEN}, {@link #UNSUPPORTED} or
 *     {@link #UNCONFIRMED}
 * @param detail why the knob has no effect, or could not be confirmed
 */
public record KnobState(
        String name, String value, String state, @Nullable String detail) {
    public static final String IN_FORCE = "in-force";
    public static final String NEW_JOBS = "new-jobs";
    public static final String AWAITS_RESTART = "awaits-restart";
    public static final String OVERRIDDEN = "overridden";
    public static final String UNSUPPORTED = "unsupported";
    public static final String UNCONFIRMED = "unconfirmed";

    public String describe() {
        return name + " = " + value
                + switch (state) {
                    case IN_FORCE -> " is in force.";
                    case NEW_JOBS -> " applies to jobs that start from now on.";
                    case AWAITS_RESTART -> " waits for the startd's next restart.";
                    case OVERRIDDEN -> " has no effect: " + detail + ".";
                    case UNSUPPORTED -> " is not supported here: " + detail + ".";
                    default -> " is written, but not confirmed: " + detail + ".";
                };
    }
}
