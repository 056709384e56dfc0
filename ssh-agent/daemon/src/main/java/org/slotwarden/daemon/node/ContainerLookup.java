package org.slotwarden.daemon.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slotwarden.core.inspect.Inspection;
import org.slotwarden.core.kernel.ContainerNames;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.daemon.runtime.ThreadScheduler;
import org.slotwarden.protocol.text.Causes;

/** Asks Docker which job each new container belongs to, on a thread that lasts only as long as the query. */
final class ContainerLookup {
    private static final String FILE = "containers";
    private static final long FIRST_RETRY_MILLIS = 1000;
    private static final long LAST_RETRY_MILLIS = 60_000;

    private final ContainerNames names;
    private final Inspection.Docker docker;
    private final FileStore store;
    private final AtomicBoolean asking = new AtomicBoolean();
    private volatile long retryMillis;
    private volatile long failedNanos;

    /** @param store keeps Docker's last answer, so that a restarted agent's first sample includes the Docker jobs */
    ContainerLookup(ContainerNames names, Inspection.Docker docker, FileStore store) throws IOException {
        this.names = names;
        this.docker = docker;
        this.store = store;
        store.read(FILE).ifPresent(listing -> names.listed(new String(listing, UTF_8), Set.of()));
    }

    /** Returns at once. */
    void askIfNeeded(Runnable answered) {
        if (retryMillis > 0 && System.nanoTime() - failedNanos < TimeUnit.MILLISECONDS.toNanos(retryMillis)) return;
        Set<String> ids = names.toAskAbout();
        if (ids.isEmpty() || asking.getAndSet(true)) return;
        ThreadScheduler.daemon("docker", () -> {
                    try {
                        ask(ids);
                    } finally {
                        asking.set(false);
                    }
                    if (retryMillis == 0) answered.run();
                })
                .start();
    }

    private void ask(Set<String> ids) {
        try {
            String listing = docker.containers();
            names.listed(listing, ids);
            retryMillis = 0;
            keep(listing);
        } catch (IOException e) {
            if (retryMillis == 0) Log.warn("cannot tell which containers are jobs: " + Causes.of(e));
            failedNanos = System.nanoTime();
            retryMillis = Math.max(FIRST_RETRY_MILLIS, Math.min(LAST_RETRY_MILLIS, 2 * retryMillis));
        }
    }

    private void keep(String listing) {
        try {
            store.replace(FILE, listing.getBytes(UTF_8));
        } catch (IOException e) {
            Log.warn("cannot save the names of jobs' containers: " + Causes.of(e));
        }
    }
}
