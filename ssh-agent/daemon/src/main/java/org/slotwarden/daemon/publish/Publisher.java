package org.slotwarden.daemon.publish;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slotwarden.core.condor.HealthCron;
import org.slotwarden.core.condor.OvercommitConfig;
import org.slotwarden.core.overcommit.Allowance;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.text.Causes;

/** Keeps the files through which others learn of the node with no console open: the startd's cron jobs, and node_exporter. */
public final class Publisher {
    public static final String METRICS_FILE = "slotwarden.prom";
    private static final long PERIOD_MILLIS = 15_000;
    private static final long ADMISSION_MILLIS = 1000;

    private final Path runDirectory;
    private final Path metricsDirectory;
    private final Scheduler clock;
    private final Lane lane;
    private final Metrics metrics = new Metrics();
    private final HealthAd ad = new HealthAd();
    private final Set<Path> failing = new HashSet<>();

    /** @param metricsDirectory gets the metrics whenever it exists */
    public Publisher(Path runDirectory, Path metricsDirectory, Scheduler clock) {
        this.runDirectory = runDirectory;
        this.metricsDirectory = metricsDirectory;
        this.clock = clock;
        lane = clock.lane("publish");
    }

    public void happened(Event event) {
        lane.execute(() -> metrics.count(event));
    }

    public void start(Supplier<Snapshot> snapshot, BooleanSupplier healthy) {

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

    /** The directory may be the exporter's user's, so root must not write through a link that is found there. */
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
