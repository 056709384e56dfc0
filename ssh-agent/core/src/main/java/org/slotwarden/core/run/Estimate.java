package org.slotwarden.core.run;

import org.slotwarden.core.sample.SlotMemory;

/**
 * A job's memory, estimated from its processes.
 *
 * @param lookedInto true if shared pages were apportioned, which makes the estimate a lower bound; otherwise it is an upper bound
 * @param readMillis by the steady clock
 */
public record Estimate(SlotMemory memory, boolean lookedInto, long readMillis) {}
