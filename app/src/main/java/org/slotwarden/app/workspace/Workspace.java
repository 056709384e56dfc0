package org.slotwarden.app.workspace;

import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.incident.Alerts;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.app.incident.Silences;
import org.slotwarden.app.past.Contexts;
import org.slotwarden.app.policy.Library;
import org.slotwarden.app.pool.Pool;
import org.slotwarden.app.pool.Pools;
import org.slotwarden.app.rollout.Rollouts;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.app.store.Database;
import org.slotwarden.app.store.Settings;
import org.slotwarden.app.threads.Background;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Printable;

/**
 * A fleet as one window shows it, with all that the console remembers of it.
 *
 * @param saved null for the demo, which saves nothing
 * @param defaults how to log in to nodes that are added
 * @param operator the operator's name, as reported to agents
 * @param resources closed with the window
 */
public record Workspace(
        Fleet fleet,
        IncidentLog incidents,
        Contexts contexts,
        Silences silences,
        Alerts alerts,
        Settings settings,
        Database database,
        Rollouts rollouts,
        Pools pools,
        @Nullable SavedFleet saved,
        Target defaults,
        String operator,
        InstantSource clock,
        AutoCloseable resources) {
    private static final String READ_ONLY = "read-only";

    /** Opens real nodes, and saves each once it has answered. */
    public static Workspace open(
            List<Target> targets, AgentConnection.Route route, Places places, Target defaults, String operator) {
        SavedFleet saved = new SavedFleet(places.fleetFile());
        Workspace workspace = of(
                route,
                Database.open(places.databaseFile()),
                places.rolloutDirectory(),
                saved,
                defaults,
                operator,
                InstantSource.system(),
                () -> {});
        targets.forEach(workspace.fleet::add);
        return workspace;
    }

    /**
     * Creates a workspace with no nodes.
     *
     * @param others closed after the fleet
     */
    public static Workspace of(
            AgentConnection.Route route,
            Database database,
            @Nullable Path rolloutDirectory,
            @Nullable SavedFleet saved,
            Target defaults,
            String operator,
            InstantSource clock,
            AutoCloseable others) {
        IncidentLog incidents = new IncidentLog(database);
        Fleet fleet = new Fleet(route, clock, incidents, target -> {
            try {
                if (saved != null) saved.add(target);
            } catch (IOException | BadInputException e) {
                cannotSave(e);
            }
        });
        Settings settings = new Settings(database);
        Silences silences = new Silences(settings, clock);
        Alerts alerts = new Alerts(silences, clock);
        Contexts contexts = new Contexts(fleet, database, clock);
        incidents.onNew(alerts::offer);
        incidents.onNew(contexts::saveEarly);
        ScheduledExecutorService timer = Background.repeating(
                "reconcile",
                2000,
                () -> fleet.nodes().stream()
                        .filter(NodeState::connected)
                        .forEach(node -> incidents.reconcile(node).forEach(alerts::raise)),
                failure -> System.err.println("slotwarden: incidents cannot be compared with the nodes' findings: "
                        + Printable.of(Causes.of(failure))));
        fleet.setReadOnly(settings.get(READ_ONLY, Boolean.class).orElse(false));
        Rollouts rollouts = new Rollouts(fleet, clock, rolloutDirectory, true);
        Pools pools = new Pools(fleet, () -> groups(saved), clock);
        return new Workspace(
                fleet,
                incidents,
                contexts,
                silences,
                alerts,
                settings,
                database,
                rollouts,
                pools,
                saved,
                defaults,
                operator,
                clock,
                () -> {
                    try (others;
                            database;
                            fleet;
                            pools;
                            rollouts) {
                        timer.shutdownNow();
                    }
                });
    }

    private static void cannotSave(Exception e) {
        System.err.println("slotwarden: cannot save the fleet: " + Printable.of(Causes.of(e)));
    }

    private static Map<String, String> groups(@Nullable SavedFleet saved) {
        try {
            return saved == null ? Map.of() : saved.groups();
        } catch (BadInputException damaged) {
            return Map.of();
        }
    }

    /**
     * Follows a pool, and saves the pool once it has answered. Completes with the number of nodes.
     *
     * @param persist whether to keep asking if the first try fails
     */
    public CompletableFuture<Integer> discover(Pool pool, boolean persist) {
        boolean known = pools.names().contains(pool.host().name());
        return pools.add(pool, !persist).whenComplete((nodes, failure) -> {
            try {
                if (failure == null && saved != null) saved.setPool(pool.host().name(), pool);
            } catch (IOException | BadInputException e) {
                cannotSave(e);
            }
            if (failure != null && !persist && !known) {
                CompletableFuture<?> unused = pools.remove(pool.host().name());
            }
        });
    }

    public CompletableFuture<?> forget(String pool) {
        return pools.remove(pool)
                .thenCompose(removed -> Background.run(() -> {
                    if (saved != null) saved.setPool(pool, null);
                }));
    }

    public void addCapture(NodeState capture) {
        fleet.addUnlinked(capture);
        incidents.addCaptured(capture);
    }

    public void setReadOnly(boolean on) {
        fleet.setReadOnly(on);
        settings.put(READ_ONLY, on);
    }

    /** What is wrong with the console's own files or with a pool's list, or null. */
    public @Nullable String problem() {
        return Stream.of(database.problem(), rollouts.problem(), pools.problem())
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    public Library library() {
        return new Library(settings);
    }

    public boolean demo() {
        return saved == null;
    }
}
