package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/** What one service or login slice holds outside the jobs. Used memory cannot be reclaimed; cache can. */
public record ServiceMemory(
        String name, long usedBytes, @Nullable Long cacheBytes) {}
