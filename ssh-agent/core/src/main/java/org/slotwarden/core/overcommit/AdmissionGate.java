package org.slotwarden.core.overcommit;

/**
 * What stands between a startd that has been given extra memory and its jobs.
 *
 * @param baseBytes what the node hands out without us
 * @param listens whether the startd goes by our {@link Allowance}; if not, it keeps new claims within the base
 */
public record AdmissionGate(long baseBytes, boolean listens) {}
