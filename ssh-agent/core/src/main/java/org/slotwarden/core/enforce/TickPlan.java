package org.slotwarden.core.enforce;

/**
 * When the next {@link Input.Tick} is due, and which readings the tick needs.
 *
 * @param pollMillis the shortest of the runs' poll periods. Longer periods are multiples of shorter ones, so runs share wake-ups
 * @param dueMillis a time at which there must be a tick anyway
 * @param roomDueMillis when the node's room must next be read. No run is ended on an old figure
 * @param readAll whether every run must be read in full: a job within its limit may be requeued only if no other is over
 * @param idle whether a tick that brings no figures would change nothing
 */
public record TickPlan(long pollMillis, long dueMillis, long roomDueMillis, boolean readAll, boolean idle) {
    public long nextMillis(long nowMillis) {
        return Math.min(dueMillis, (nowMillis / pollMillis + 1) * pollMillis);
    }
}
