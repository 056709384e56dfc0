package org.slotwarden.core.sample;

import org.jspecify.annotations.Nullable;

/** One slot cgroup at one instant. The starter is null when no process in the cgroup belongs to a live starter. */
public record SlotSample(
        SlotCgroup cgroup, boolean populated, @Nullable Starter starter, SlotMemory memory, SlotStatus status) {}
