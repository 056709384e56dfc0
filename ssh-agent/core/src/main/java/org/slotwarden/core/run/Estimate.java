package org.slotwarden.core.run;

import org.slotwarden.core.sample.SlotMemory;

/**
 * A job's memory by its processes.
 *
 * @param lookedInto whether shared pages were apportioned, so that the job uses at least this much; otherwise at most
 * @param readMillis by the steady clock
 */
public record Estimate(SlotMemory memory, boolean lookedInto, long readMillis) {}
