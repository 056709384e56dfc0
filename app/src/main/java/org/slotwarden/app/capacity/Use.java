package org.slotwarden.app.capacity;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.CapacityDay;
import org.slotwarden.protocol.model.OvercommitTotals;

/**
 * Sums over some days and nodes. Jobs count on the day that they ended.
 *
 * @param starvedCores the mean number of cores idle for lack of memory while their node was watched; null if no node was watched
 */
public record Use(
        long jobs,
        double requestedMiBSeconds,
        double peakMiBSeconds,
        double seconds,
        double coreSeconds,
        double cpuSeconds,
        double offeredCores,
        @Nullable Double starvedCores,
        OvercommitTotals overcommit) {
    static final Use NONE = new Use(0, 0, 0, 0, 0, 0, 0, null, OvercommitTotals.NONE);

    static Use ofJobs(CapacityDay.JobTotals jobs) {
        return new Use(
                jobs.jobs(),
                (double) jobs.requestedMiBSeconds(),
                (double) jobs.peakMiBSeconds(),
                (double) jobs.seconds(),
                (double) jobs.coreSeconds(),
                (double) jobs.cpuSeconds(),
                0,
                null,
                OvercommitTotals.NONE);
    }

    /** @param days of one node */
    static Use ofCores(List<CapacityDay> days) {
        double watched = days.stream().mapToDouble(CapacityDay::watchedSeconds).sum();
        if (watched <= 0) return NONE;
        return new Use(
                0,
                0,
                0,
                0,
                0,
                0,
                days.stream().mapToDouble(CapacityDay::offeredCoreSeconds).sum() / watched,
                days.stream().mapToDouble(CapacityDay::starvedCoreSeconds).sum() / watched,
                days.stream()
                        .map(CapacityDay::overcommit)
                        .filter(Objects::nonNull)
                        .reduce(OvercommitTotals.NONE, OvercommitTotals::plus));
    }

    Use plus(Use other) {
        return new Use(
                jobs + other.jobs,
                requestedMiBSeconds + other.requestedMiBSeconds,
                peakMiBSeconds + other.peakMiBSeconds,
                seconds + other.seconds,
                coreSeconds + other.coreSeconds,
                cpuSeconds + other.cpuSeconds,
                offeredCores + other.offeredCores,
                starvedCores == null
                        ? other.starvedCores
                        : (Double) (starvedCores + requireNonNullElse(other.starvedCores, 0.0)),
                overcommit.plus(other.overcommit));
    }

    public double unusedMiBSeconds() {
        return requestedMiBSeconds - peakMiBSeconds;
    }

    /** Null if no job has ended. */
    public @Nullable Double unusedShare() {
        return requestedMiBSeconds > 0 ? unusedMiBSeconds() / requestedMiBSeconds : null;
    }
}
