package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * The release or removal of a group of held jobs.
 *
 * @param action {@link Fix#RELEASE_HELD} or {@link Fix#REMOVE_HELD}
 * @param state {@link #RUNNING}, {@link #STOPPED} or {@link #DONE}
 * @param doneJobs how many of the group have been dealt with, or were no longer held
 * @param problem why the cleanup stopped; null if an operator stopped it
 */
public record Cleanup(
        String action,
        HeldGroup group,
        String state,
        long doneJobs,
        @Nullable String problem) {
    public static final String RUNNING = "running";
    public static final String STOPPED = "stopped";
    public static final String DONE = "done";

    public Cleanup at(String newState, long done, @Nullable String why) {
        return new Cleanup(action, group, newState, done, why);
    }
}
