package org.slotwarden.core.policy;

/** What a job's swap means for its limit, laxest first. */
public enum SwapRule {
    IGNORE,
    COUNT,
    /** Counted, and the job gets no more. */
    FORBID
}
