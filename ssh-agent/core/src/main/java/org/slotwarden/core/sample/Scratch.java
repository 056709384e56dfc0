package org.slotwarden.core.sample;

import org.jspecify.annotations.Nullable;

/**
 * A directory in which the batch system makes jobs' sandboxes.
 *
 * @param space null if it could not be read
 */
public record Scratch(
        String directory,
        String mountPoint,
        boolean readOnly,
        @Nullable DiskSpace space) {}
