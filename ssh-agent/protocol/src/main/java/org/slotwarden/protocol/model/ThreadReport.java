package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/** One thread. The wait channel is null when the thread runs or the kernel does not say. */
public record ThreadReport(
        int tid, String name, String state, @Nullable String waitChannel) {}
