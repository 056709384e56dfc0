package org.slotwarden.core.sample;

import org.jspecify.annotations.Nullable;

/**
 * What does not change until the node reboots.
 *
 * @param cgroupVersion that of the memory controller, so 1 on a hybrid node; null if there is none
 */
public record NodeFacts(
        String host,
        @Nullable Integer cgroupVersion,
        @Nullable String kernel,
        String bootId,
        long bootMillis,
        int cpus) {}
