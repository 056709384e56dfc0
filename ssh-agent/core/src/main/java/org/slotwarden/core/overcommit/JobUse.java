package org.slotwarden.core.overcommit;

/**
 * One running job's request and memory use, at one moment.
 *
 * @param usedBytes the job's own memory, including swap
 */
public record JobUse(long requestBytes, long usedBytes, long ageMillis) {}
