package org.slotwarden.protocol.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Frames, oldest first.
 *
 * @param nextMillis where the next request should start, if the reply could not hold all the frames
 */
public record History(List<Frame> frames, @Nullable Long nextMillis) {}
