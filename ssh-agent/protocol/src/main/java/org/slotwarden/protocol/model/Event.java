package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * One numbered entry of a node's journal.
 *
 * @param type {@link #OPENED}, {@link #ACKNOWLEDGED}, {@link #RESOLVED}, {@link #ACTION} or {@link #POLICY}
 * @param incident the number of the event that opened the incident
 * @param key identifies the incident across samples and restarts
 * @param finding what happened; for an action its kind starts with "action."
 * @param actor who asked, or null when the agent acted by itself
 * @param note why, in the actor's words
 */
public record Event(
        long seq,
        long atMillis,
        String type,
        @Nullable Long incident,
        @Nullable String key,
        Finding finding,
        @Nullable Actor actor,
        @Nullable String note) {
    public static final String OPENED = "opened";
    public static final String ACKNOWLEDGED = "acknowledged";
    public static final String RESOLVED = "resolved";
    public static final String ACTION = "action";
    public static final String POLICY = "policy";

    public Cursor cursor() {
        return new Cursor(seq, atMillis);
    }

    /** The last event that a client has. The time distinguishes it from an event with the same number in a replaced journal. */
    public record Cursor(long seq, long atMillis) {}
}
