package org.slotwarden.protocol.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Frames, oldest first.
 *
 * @param nextMillis where to go on, when the reply could not hold them all
 */
public record History(List<Frame> frames, @Nullable Long nextMillis) {}
