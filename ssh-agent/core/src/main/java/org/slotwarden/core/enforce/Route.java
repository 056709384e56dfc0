package org.slotwarden.core.enforce;

/** How a job would be ended. */
public enum Route {
    /** The kernel kills the job, as HTCondor's own limit would have by now. No hourly cap applies. */
    SITE_LIMIT,
    /** The kernel kills the job, and HTCondor holds it with code 34. */
    KERNEL,
    /** The startd is asked to end the job. */
    STARTD
}
