package org.slotwarden.app.filter;

import java.util.Locale;

/** What a filter's term can ask about. */
public enum Field {
    OWNER,
    JOB,
    STATE,
    KIND,
    NODE,
    GROUP,
    ACCT,
    SCHEDD,
    SLOT,
    MODE,
    AGENT,
    SEVERITY,
    USED,
    CACHE,
    SWAP;

    public String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Whether it is compared by size, and not by name. */
    boolean figure() {
        return this == USED || this == CACHE || this == SWAP;
    }

    /** An incident has no figures, and knows little of its job. */
    boolean ofIncidents() {
        return !figure() && this != MODE && this != AGENT && this != ACCT && this != SCHEDD;
    }
}
