package org.slotwarden.core.condor.logs;

import org.jspecify.annotations.Nullable;

/**
 * One time that HTCondor says a job was stopped for memory. What the text does not say is null.
 *
 * @param key the same for all accounts of one stop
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

    /** A pilot's slot has the pilot's name between its own and the host's. */
    public @Nullable String host() {
        return where == null ? null : where.substring(where.lastIndexOf('@') + 1);
    }
}
