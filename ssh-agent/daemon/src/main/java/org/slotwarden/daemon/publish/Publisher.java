package org.slotwarden.daemon.publish;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slotwarden.core.condor.CondorVersion;
import org.slotwarden.core.condor.HealthCron;
import org.slotwarden.core.condor.OvercommitConfig;
import org.slotwarden.core.condor.PeakCron;
import org.slotwarden.core.overcommit.Allowance;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.text.Causes;

/** Writes the files that the startd's cron jobs and node_exporter read, so that the node can be watched without a console. */
public final class Publisher {
    public static final String METRICS_FILE = "slotwarden.prom";
    private static final long PERIOD_MILLIS = 15_000;
    private static final long MAX_PEAKS_BYTES = 256 << 10;
    private static final long ADMISSION_MILLIS = 1000;

    private final Path runDirectory;
    private final Path metricsDirectory;
    private final Scheduler clock;
    private final Lane lane;
    private final Metrics metrics = new Metrics();
    private final HealthAd ad = new HealthAd();
    private final PeakFeed peaks = new PeakFeed();
    private volatile Runnable publishPeaks = () -> {};
    private final Set<Path> failing = new HashSet<>();

    /** @param metricsDirectory metrics are written only while this directory exists */
    public Publisher(Path runDirectory, Path metricsDirectory, Scheduler clock) {
        this.runDirectory = runDirectory;
        this.metricsDirectory = metricsDirectory;
        this.clock = clock;
        lane = clock.lane("publish");
    }

    public void happened(Event event) {
        lane.execute(() -> {
            metrics.count(event);
            String runId = event.finding().runId();
            if (runId == null || !event.finding().is(FindingKind.ACTION_HOLD)) return;
            peaks.ending(runId);
            publishPeaks.run();
        });
    }

    public void start(Supplier<Snapshot> snapshot, Supplier<List<RunRecord>> running, BooleanSupplier healthy) {
        publishPeaks = () -> {
            Snapshot now = snapshot.get();
            Policy policy = now.policy().policy();
            CondorVersion startd = now.startdVersion();
            if (policy.publishesPeaks() && startd != null && startd.updatesOneSlotForCron())
                append(
                        runDirectory.resolve(PeakCron.FILE),
                        peaks.next(running.get(), policy.enforces(), clock.epochMillis(), clock.steadyMillis()));
        };
        lane.every(0, ADMISSION_MILLIS, publishPeaks);

        lane.every(0, ADMISSION_MILLIS, () -> {
            Snapshot now = snapshot.get();
            Allowance allowance = now.admission().allowance();
            if (allowance != null && healthy.getAsBoolean())
                write(runDirectory.resolve(OvercommitConfig.FILE), OvercommitConfig.line(allowance, now.atMillis()));
        });
        lane.every(0, PERIOD_MILLIS, () -> {
            write(runDirectory.resolve(HealthCron.FILE), ad.text(snapshot.get(), clock.steadyMillis()));
            if (Files.isDirectory(metricsDirectory))
                write(metricsDirectory.resolve(METRICS_FILE), metrics.text(snapshot.get(), healthy.getAsBoolean()));
        });
    }

    /** The reader follows the file by its name, so a full one is simply replaced. */
    private void append(Path file, String text) {
        try {
            if (!Files.exists(file) || Files.size(file) > MAX_PEAKS_BYTES) write(file, text);
            else if (!text.isEmpty()) Files.writeString(file, text, StandardOpenOption.APPEND);
        } catch (IOException e) {
            if (failing.add(file)) Log.warn("cannot write " + file + ": " + Causes.of(e));
        }
    }

    /** The exporter's user may own the directory, so root must not write through a link found there. */
    private void write(Path file, String text) {
        Path draft = file.resolveSibling("." + file.getFileName() + ".new");
        try {
            Files.deleteIfExists(draft);
            Files.writeString(draft, text, StandardOpenOption.CREATE_NEW);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            failing.remove(file);
        } catch (IOException e) {
            if (failing.add(file)) Log.warn("cannot write " + file + ": " + Causes.of(e));
        }
    }
}
