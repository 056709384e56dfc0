package org.slotwarden.app.filter;

import java.util.Locale;

/** What a filter's term can ask about by name. */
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
    SEVERITY;

    public String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean ofNodes() {
        return this == NODE || this == GROUP || this == MODE || this == AGENT;
    }

    /** Whether the field applies to incidents, which record little about their job. */
    boolean ofIncidents() {
        return this != MODE && this != AGENT && this != ACCT && this != SCHEDD;
    }
}
