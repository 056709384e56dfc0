package org.slotwarden.core.condor.logs;

import org.jspecify.annotations.Nullable;

/**
 * One stop of a job for memory, as HTCondor reports it. Fields that the text does not give are null.
 *
 * @param key the same for all reports of one stop
 * @param where such as "slot1_3@wn001.example.org"
 */
public record JobStop(
        String key,
        long line,
        @Nullable String time,
        @Nullable String jobId,
        @Nullable String owner,
        @Nullable String where,
        Fate fate,
        StopReason reason) {
    enum Fate {
        HELD("was held"),
        HELD_EARLIER("was held earlier"),
        REMOVED("was removed"),
        /** The text does not say what became of the job. */
        STOPPED("was stopped");

        final String words;

        Fate(String words) {
            this.words = words;
        }
    }

    @Nullable
    String slot() {
        return where == null || !where.contains("@") ? null : where.substring(0, where.indexOf('@'));
    }

    /** Takes the part after the last "@", because a pilot's slot is named slot@pilot@host. */
    public @Nullable String host() {
        return where == null ? null : where.substring(where.lastIndexOf('@') + 1);
    }
}
