package org.slotwarden.core.overcommit;

/**
 * How new claims are limited on a startd that has been configured with extra memory.
 *
 * @param baseBytes what the node hands out without us
 * @param listens whether the startd obeys our {@link Allowance}; if not, the startd keeps new claims within the base
 */
public record AdmissionGate(long baseBytes, boolean listens) {}
