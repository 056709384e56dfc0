package org.slotwarden.core.sample;

/** One process. With its start time, its id names no other. */
public record Task(int pid, long startTicks) {}
