package org.slotwarden.core.policy;

import java.util.Locale;

/** Slotwarden's mode, laxest first. It is not HTCondor's CGROUP_MEMORY_LIMIT_POLICY. */
public enum Mode {
    /** Judge and record; write nothing. */
    OBSERVE,
    /** A job may stay over its limit while the node has room. */
    SOFT,
    /** A job over its limit is held. */
    HARD;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
