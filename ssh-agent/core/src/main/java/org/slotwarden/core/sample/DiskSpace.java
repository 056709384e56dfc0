package org.slotwarden.core.sample;

/**
 * The free and total space of a file system.
 *
 * @param freeBytes for users other than root
 * @param totalInodes zero where the file system has no fixed number
 */
public record DiskSpace(long freeBytes, long totalBytes, long freeInodes, long totalInodes) {}
