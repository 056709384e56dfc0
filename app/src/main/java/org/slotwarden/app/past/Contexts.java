package org.slotwarden.app.past;

import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.app.store.Database;
import org.slotwarden.app.threads.Background;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.Wire;

/** Gets incidents' contexts from their nodes, and keeps them for when a node no longer answers. No call blocks. */
public final class Contexts {
    private static final int MAX_STORED = 5000;
    private static final long SPACING_MILLIS = 30_000;
    private static final long FRESH_MILLIS = 300_000;

    private final Fleet fleet;
    private final Database database;
    private final InstantSource clock;
    private final Semaphore underWay = new Semaphore(16);
    private final Map<String, Long> savedMillis = new ConcurrentHashMap<>();
    private final Executor reader = Background.serial("contexts");

    public Contexts(Fleet fleet, Database database, InstantSource clock) {
        this.fleet = fleet;
        this.database = database;
        this.clock = clock;
    }

    /** Saves a new incident's context at once. Rate-limited, so that a storm overloads neither the node nor the console. */
    public void saveEarly(FeedEntry entry) {
        long now = clock.millis();
        if (!entry.incident()
                || entry.finding().severity() == Severity.ADVICE
                || now - entry.id().atMillis() > FRESH_MILLIS) return;
        String subject = entry.node() + " " + entry.finding().severity();
        if (now - savedMillis.getOrDefault(subject, 0L) < SPACING_MILLIS || !underWay.tryAcquire()) return;
        savedMillis.put(subject, now);
        CompletableFuture<?> unused = fetch(entry).whenComplete((context, failure) -> underWay.release());
    }

    /** Fetches the context from the node, and falls back to the saved copy. */
    public CompletableFuture<Context> of(FeedEntry entry) {
        return fetch(entry)
                .exceptionallyAsync(
                        failure -> stored(entry.id())
                                .orElseThrow(() -> new CompletionException(new IOException(Causes.of(failure)))),
                        reader);
    }

    private CompletableFuture<Context> fetch(FeedEntry entry) {
        long at = entry.happenedMillis();
        return Stretch.fetch(fleet, entry.node(), at - Context.BEFORE_MILLIS, at + Context.AFTER_MILLIS, null)
                .thenApply(stretch -> {
                    if (stretch.frames().isEmpty())
                        throw new CompletionException(new IOException("the node has no history of that time"));
                    Context context =
                            Context.of(stretch, fleet.node(entry.node()).orElseThrow(), entry);
                    FeedEntry.Id id = entry.id();
                    // The node thins old history, so a later fetch can have less detail. Keep the longer version.
                    database.write(
                            "INSERT INTO contexts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET json = excluded.json WHERE length(excluded.json) > length(json)",
                            id.atMillis(),
                            id.node(),
                            id.seq(),
                            Wire.JSON.valueToTree(context).toString());
                    database.write(
                            "DELETE FROM contexts WHERE rowid IN (SELECT rowid FROM contexts ORDER BY at_millis DESC LIMIT -1 OFFSET ?)",
                            MAX_STORED);
                    return context;
                });
    }

    private Optional<Context> stored(FeedEntry.Id id) {
        List<Context> found = new ArrayList<>();
        database.read(
                "SELECT json FROM contexts WHERE at_millis = ? AND node = ? AND seq = ?",
                row -> found.add(Wire.read(row.getBytes(1), Context.class)),
                id.atMillis(),
                id.node(),
                id.seq());
        return found.stream().findFirst();
    }
}
