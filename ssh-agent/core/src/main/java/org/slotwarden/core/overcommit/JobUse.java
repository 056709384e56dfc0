package org.slotwarden.core.overcommit;

/**
 * What one running job has, at one moment.
 *
 * @param usedBytes its own memory, with its swap
 */
public record JobUse(long requestBytes, long usedBytes, long ageMillis) {}
