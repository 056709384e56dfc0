package org.slotwarden.daemon.pool;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.pool.PoolState;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.notify.MessageSender;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.runtime.Trigger;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Closure;
import org.slotwarden.protocol.model.Finding;

/** What a node does about its findings with no console open: it closes and reopens itself, and tells somebody. */
public final class Unattended {
    private final StartdSettings startd;
    private final NoticeExchange exchange;
    private final SelfCloser closer;
    private final @Nullable Notifier notifier;
    private final Lane changes;
    private final Trigger update;
    private volatile @Nullable Snapshot latest;
    private volatile boolean stopped;

    /**
     * @param sender null if nobody is to be told
     * @param changes the lane on which HTCondor's configuration is changed
     */
    public Unattended(
            StartdSettings startd,
            Lane.Work<PoolState> collector,
            @Nullable MessageSender sender,
            FileStore state,
            Journal journal,
            Scheduler scheduler,
            Lane changes) {
        this.startd = startd;
        this.changes = changes;
        Lane lane = scheduler.lane("pool");
        exchange = new NoticeExchange(startd, collector, scheduler, changes);
        closer = new SelfCloser(startd, exchange, journal, scheduler, changes);
        notifier = sender == null ? null : new Notifier(sender, exchange, state, scheduler, lane, changes);
        update = new Trigger(lane, this::update);
    }

    /** Never blocks. Safe for any thread, as are the methods below. */
    public void published(Snapshot now) {
        latest = now;
        Closure closure = startd.closure();
        if (notifier != null
                || !now.policy().policy().closeOn().isEmpty()
                || (closure != null && closure.automatic())
                || !startd.notices().isEmpty()) update.pull();
    }

    private void update() {
        if (stopped) return;
        Snapshot now = requireNonNull(latest);
        closer.update(now);
        // The snapshot must show a closure before a message can mention it.
        if (notifier != null)
            notifier.update(
                    now,
                    closer.deciding()
                            || !Objects.equals(startd.closure(), now.health().closed()));
        exchange.post(Stream.concat(closer.notices(), notifier == null ? Stream.empty() : notifier.notices())
                .toList());
    }

    public List<Finding> findings() {
        return Stream.concat(closer.findings(), notifier == null ? Stream.empty() : notifier.findings())
                .toList();
    }

    /** Withdraws the node's notices, for which other nodes would wait in vain. A sick node stays closed. */
    public CompletableFuture<Void> stop() {
        stopped = true;
        return startd.notices().isEmpty()
                ? CompletableFuture.completedFuture(null)
                : CompletableFuture.runAsync(() -> startd.setNotices(List.of()), changes);
    }
}
