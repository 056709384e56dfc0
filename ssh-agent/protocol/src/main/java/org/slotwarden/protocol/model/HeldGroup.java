package org.slotwarden.protocol.model;

/**
 * The held jobs of one owner that have one reason.
 *
 * @param id identifies these jobs in a fix; excludes jobs that were held after the listing
 * @param reason one job's hold reason; the other jobs' reasons differ at most in numbers and host names
 */
public record HeldGroup(String id, String owner, long code, String reason, long jobs) {}
