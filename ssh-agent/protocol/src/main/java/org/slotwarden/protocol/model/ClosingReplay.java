package org.slotwarden.protocol.model;

/**
 * How a node would have closed itself under a policy, by the incidents in its journal.
 *
 * @param coveredMillis how far back the journal goes
 * @param now whether the node would be closed now
 */
public record ClosingReplay(int times, long closedMillis, long coveredMillis, boolean now) {}
