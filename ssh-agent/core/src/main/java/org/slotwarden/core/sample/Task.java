package org.slotwarden.core.sample;

/** One process. The pid and the start time together are unique. */
public record Task(int pid, long startTicks) {}
