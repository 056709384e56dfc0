package org.slotwarden.protocol.model;

/**
 * What safe overcommit gave and cost over some time. Work is a job's request, times how long it ran.
 *
 * @param extraMiBSeconds the work that ran beyond what the node offers without safe overcommit
 * @param parkedSeconds summed over the jobs
 * @param lostMiBSeconds the work of the jobs that were requeued to make room
 */
public record OvercommitTotals(long extraMiBSeconds, long parkedSeconds, long lostMiBSeconds) {
    public static final OvercommitTotals NONE = new OvercommitTotals(0, 0, 0);

    public OvercommitTotals plus(OvercommitTotals other) {
        return new OvercommitTotals(
                extraMiBSeconds + other.extraMiBSeconds,
                parkedSeconds + other.parkedSeconds,
                lostMiBSeconds + other.lostMiBSeconds);
    }

    public OvercommitTotals minus(OvercommitTotals earlier) {
        return new OvercommitTotals(
                extraMiBSeconds - earlier.extraMiBSeconds,
                parkedSeconds - earlier.parkedSeconds,
                lostMiBSeconds - earlier.lostMiBSeconds);
    }
}
