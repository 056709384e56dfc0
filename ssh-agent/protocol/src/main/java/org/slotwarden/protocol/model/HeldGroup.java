package org.slotwarden.protocol.model;

/**
 * The held jobs of one owner that have one reason.
 *
 * @param id names these jobs in a fix, and none that was held after they were listed
 * @param reason that of one of them; the others' differ in numbers and host names at most
 */
public record HeldGroup(String id, String owner, long code, String reason, long jobs) {}
