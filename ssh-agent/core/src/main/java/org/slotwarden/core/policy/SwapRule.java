package org.slotwarden.core.policy;

/** What a job's swap means for its limit, laxest first. */
public enum SwapRule {
    IGNORE,
    COUNT,
    /** Swap is counted, and the job may use no more swap than it already has. */
    FORBID
}
