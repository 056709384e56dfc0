package org.slotwarden.protocol.model;

/** The states of a run. They are strings on the wire so that a later release can add more. */
public final class RunStates {
    public static final String RUNNING = "running";
    public static final String OVER_LIMIT = "over-limit";
    public static final String STUCK = "stuck";
    public static final String FROZEN = "frozen";
    public static final String PARKED = "parked";
    public static final String HOLDING = "holding";
    public static final String REQUEUEING = "requeueing";

    private RunStates() {}
}
