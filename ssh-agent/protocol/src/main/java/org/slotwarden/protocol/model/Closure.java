package org.slotwarden.protocol.model;

/** That a node takes no new jobs, and why. */
public record Closure(long sinceMillis, Actor actor, String reason) {}
