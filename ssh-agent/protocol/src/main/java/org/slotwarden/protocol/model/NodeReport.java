package org.slotwarden.protocol.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node at one instant: what {@code inspect} and {@code status} print, and what a watching client receives.
 *
 * @param mode Slotwarden's mode; null when no daemon was asked
 * @param notes what could not be read, and why
 */
public record NodeReport(
        String host,
        long atMillis,
        @Nullable Integer cgroupVersion,
        @Nullable String kernel,
        @Nullable String mode,
        NodeMemory memory,
        List<ServiceMemory> services,
        List<SlotReport> slots,
        List<Finding> findings,
        List<String> notes,
        @Nullable NodeHealth health) {}
