package org.slotwarden.daemon.runtime;

/** The agent's time and threads. The simulator passes one that lets many agents share a few threads. */
public interface Scheduler {
    /** A new lane. What blocks one lane does not delay another. */
    Lane lane(String name);

    long epochMillis();

    /** For deadlines and durations: it does not step when the clock is set. Never negative. */
    long steadyMillis();
}
