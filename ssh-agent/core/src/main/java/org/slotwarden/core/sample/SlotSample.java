package org.slotwarden.core.sample;

import org.jspecify.annotations.Nullable;

/** One slot cgroup at one instant. The starter is null when the cgroup holds no process of a live one. */
public record SlotSample(
        SlotCgroup cgroup, boolean populated, @Nullable Starter starter, SlotMemory memory, SlotStatus status) {}
