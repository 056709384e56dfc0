package org.slotwarden.core.condor.schedd;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.hold.ReleaseRules;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.sample.Task;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.protocol.model.ScheddReport;

/** Tracks a schedd's totals, and the age of its ad on a monotonic clock. */
public final class ScheddTrend {
    private static final long WINDOW_MILLIS = 15 * 60_000;

    /** @param silentMillis how long the schedd has run without writing its ad; null if no ad has been seen */
    public record Reading(ScheddReport report, @Nullable Long silentMillis) {}

    private record Past(long atMillis, ScheddReport report) {}

    private final Deque<Past> past = new ArrayDeque<>();
    private @Nullable Task schedd;
    private @Nullable Long adMillis;
    private long silentSinceMillis;

    public @Nullable Reading update(NodeView view, long nowMillis) {
        ScheddReport now = view.survey().scheddReport();
        Task process = view.survey().schedd();
        if (now == null || process == null) return null;
        if (now.adWrittenMillis() != null && (!now.adWrittenMillis().equals(adMillis) || !process.equals(schedd))) {
            long ranMillis = view.survey().uptimeMillis() - process.startTicks() * 10;
            silentSinceMillis = nowMillis - Math.max(0, Math.min(ranMillis, view.atMillis() - now.adWrittenMillis()));
        }
        // A schedd that has just started counts from zero while it reads its queue.
        if (!process.equals(schedd)) past.clear();
        schedd = process;
        // If the ad becomes unreadable, as on a hung disk, keep its last known write time.
        if (now.adWrittenMillis() != null) adMillis = now.adWrittenMillis();
        past.removeIf(old -> nowMillis - old.atMillis() > WINDOW_MILLIS);
        ScheddReport first = past.isEmpty() ? null : past.getFirst().report();
        if (now.heldJobs() != null) past.add(new Past(nowMillis, now));
        return new Reading(
                new ScheddReport(
                        now.heldJobs(),
                        now.idleJobs(),
                        now.runningJobs(),
                        now.totalJobs(),
                        growth(first, now, ScheddReport::heldJobs),
                        growth(first, now, ScheddReport::idleJobs),
                        growth(first, now, ScheddReport::runningJobs),
                        now.adWrittenMillis(),
                        now.queueLogBytes(),
                        now.spoolFreeBytes(),
                        now.residentBytes(),
                        now.workers(),
                        now.workersPrivateBytes(),
                        releasesOn(view.config())),
                adMillis == null ? null : nowMillis - silentSinceMillis);
    }

    private static @Nullable String releasesOn(CondorConfig config) {
        HoldCode awaited = ReleaseRules.awaited(config.releaseRules(), List.of(), Map.of());
        return awaited == HoldCode.OWN ? null : awaited.label();
    }

    private static @Nullable Long growth(
            @Nullable ScheddReport before, ScheddReport now, Function<ScheddReport, @Nullable Long> total) {
        Long then = before == null ? null : total.apply(before);
        Long count = total.apply(now);
        return then == null || count == null ? null : count - then;
    }
}
