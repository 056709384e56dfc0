package org.slotwarden.protocol.model;

/**
 * What a peaceful restart of the startd would cost now.
 *
 * @param needed whether the startd hands out another amount of memory than is, or would be, configured
 * @param oldestJobMillis how long the oldest running job has run
 */
public record StartdRestart(boolean needed, int runningJobs, long oldestJobMillis) {}
