package org.slotwarden.core.policy;

/** What a job's limit starts from, before the factor and the allowances. */
public enum LimitBase {
    /** The slot's Memory. */
    PROVISIONED,
    /** The kernel limit that HTCondor, or Docker, gave the job. A job that was given none is only observed. */
    HTCONDOR
}
