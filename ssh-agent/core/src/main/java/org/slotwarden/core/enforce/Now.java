package org.slotwarden.core.enforce;

/**
 * The time of one step.
 *
 * @param steadyMillis for deadlines; not comparable across restarts of the agent
 */
public record Now(long steadyMillis, long epochMillis) {}
