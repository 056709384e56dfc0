package org.slotwarden.app.incident;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.store.Database;
import org.slotwarden.app.store.Settings;
import org.slotwarden.protocol.model.Acknowledgement;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.Cause;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.NodeHealth;
import org.slotwarden.protocol.model.NodeSummary;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.wire.Roster;

class IncidentLogTest {
    private static Event opened(long seq, long atMillis, String kind, String owner, Map<String, Object> evidence) {
        return new Event(
                seq,
                atMillis,
                Event.OPENED,
                seq,
                "key of " + owner,
                Finding.ofNode(kind, Severity.CRITICAL, "Trouble.", null, evidence)
                        .about("slot1_1", "run", "1.0", owner),
                null,
                null);
    }

    private static FeedEntry entry(String node, long minute, String kind, String owner, Map<String, Object> evidence) {
        return FeedEntry.of(node, opened(minute, minute * 60_000, kind, owner, evidence));
    }

    @Test
    void whatWasSeenIsThereAfterARestartAndOnlyOnce(@TempDir Path directory) {
        Path file = directory.resolve("a b?c#d/console.db");
        Event first = opened(1, 1000, "oom.node", "alice", Map.of("usedBytes", 5L));
        try (Database database = Database.open(file)) {
            IncidentLog log = new IncidentLog(database);
            log.accept("wn1", first);
            log.accept("wn1", first);
            log.accept(
                    "wn1",
                    new Event(2, 2000, Event.ACKNOWLEDGED, 1L, null, first.finding(), new Actor("root", null), "mine"));
            log.accept("wn1", new Event(3, 3000, Event.RESOLVED, 1L, "key", first.finding(), null, null));
            // The journal was replaced, and counts from one again.
            log.accept("wn1", opened(1, 9000, "oom.node", "bob", Map.of()));
        }
        assertThat(file).exists();
        try (Database database = Database.open(file)) {
            IncidentLog log = new IncidentLog(database);
            assertThat(log.entries())
                    .extracting(entry -> entry.finding().owner(), FeedEntry::resolvedMillis, FeedEntry::acknowledged)
                    .containsExactly(
                            tuple("bob", null, null),
                            tuple("alice", 3000L, new Acknowledgement(2000, new Actor("root", null), "mine")));
            assertThat(log.of("wn1").get(1).event()).isEqualTo(first);
            assertThat(log.last("wn1")).isEqualTo(new Event.Cursor(1, 9000));
            assertThat(log.of("wn1").get(0).state(null, 10_000)).isEqualTo(FeedEntry.State.UNKNOWN);
        }
    }

    @Test
    void whatANewJournalTellsAgainIsNeitherDoubledNorAnnounced() {
        IncidentLog log = new IncidentLog(Database.none());
        List<FeedEntry> announced = new ArrayList<>();
        log.onNew(announced::add);
        for (long at : List.of(1000L, 9000L)) {
            log.accept(
                    "wn1",
                    new Event(
                            1,
                            at,
                            Event.OPENED,
                            1L,
                            "instant:kill:b:7",
                            Finding.ofNode("oom.node", Severity.CRITICAL, "Told at " + at, null),
                            null,
                            null));
            log.accept("wn1", opened(2, at + 1, "stuck.other", "alice", Map.of()));
        }
        NodeState node = nodeWith(
                Finding.ofNode("oom.node", Severity.CRITICAL, "", null).inIncident(1, null),
                Finding.ofNode("stuck.other", Severity.CRITICAL, "", null).inIncident(2, null));
        assertThat(log.reconcile(node)).isEmpty();
        assertThat(announced).hasSize(2);
        assertThat(log.entries()).extracting(entry -> entry.id().atMillis()).containsExactly(9001L, 1000L);
        assertThat(log.of("wn1").get(0).state(node, 10_000)).isEqualTo(FeedEntry.State.OPEN);
    }

    @Test
    void aDamagedOrNewerFileIsLeftAloneAndWatchingGoesOn(@TempDir Path directory) throws Exception {
        Path damaged = Files.writeString(directory.resolve("damaged.db"), "not a database, but somebody's".repeat(99));
        Path newer = directory.resolve("newer.db");
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + newer);
                Statement statement = connection.createStatement()) {
            statement.execute("PRAGMA user_version = 2");
        }
        for (Path file : List.of(damaged, newer)) {
            byte[] before = Files.readAllBytes(file);
            try (Database database = Database.open(file)) {
                IncidentLog log = new IncidentLog(database);
                log.accept("wn1", opened(1, 1000, "oom.node", "alice", Map.of()));
                assertThat(log.entries()).hasSize(1);
                assertThat(database.problem()).contains("not being saved", file.toString());
            }
            assertThat(file).hasBinaryContent(before);
        }
    }

    @Test
    void onlyWhatIsKnownToShareACauseIsOneEpisode() {
        Map<String, Object> server = Map.of("server", "nfs01");
        assertThat(Episode.of(List.of(
                        entry("a", 99, "stuck.filesystem", "alice", server),
                        entry("b", 98, "stuck.filesystem", "bob", server),
                        entry("c", 97, "stuck.filesystem", "bob", Map.of()),
                        entry("d", 96, "stuck.filesystem", "bob", Map.of()),
                        entry("e", 95, "oom.job-limit", "alice", Map.of()),
                        entry("f", 94, "oom.job-limit", "bob", Map.of()),
                        entry("g", 70, "oom.job-limit", "alice", Map.of()),
                        entry("h", 10, "oom.job-limit", "alice", Map.of()))))
                .extracting(episode -> String.join("", episode.nodes()))
                .containsExactly("ab", "c", "d", "eg", "f", "h");
    }

    @Test
    void changesAreOneCauseOnlyWhereTheyAreTheSameChange() {
        for (FindingKind kind : List.of(FindingKind.POLICY_CHANGED, FindingKind.ACTION_RESTART_STARTD)) {
            Cause one = Cause.of("wn1", kind.of("One change.", null, Map.of()));
            assertThat(Cause.of("wn2", kind.of("One change.", null, Map.of()))).isEqualTo(one);
            assertThat(Cause.of("wn1", kind.of("Another.", null, Map.of()))).isNotEqualTo(one);
        }
    }

    @Test
    void alertsAreSpacedAndLeaveOutTheOldAndTheSilenced() {
        AtomicLong minute = new AtomicLong(100);
        InstantSource clock = () -> Instant.ofEpochSecond(minute.get() * 60);
        Silences silences = new Silences(new Settings(Database.none()), clock);
        Alerts alerts = new Alerts(silences, clock);
        BiConsumer<String, Long> kill = (node, at) -> alerts.offer(entry(node, at, "oom.node", "alice", Map.of()));
        silences.begin(new Silences.Scope(new Cause("oom.node", ""), "quiet"), Duration.ofMinutes(2));
        kill.accept("old", 50L);
        kill.accept("quiet", 100L);
        assertThat(alerts.takeDue()).isEmpty();
        kill.accept("a", 100L);
        assertThat(alerts.takeDue().orElseThrow().latest().node()).isEqualTo("a");
        kill.accept("b", 100L);
        assertThat(alerts.takeDue()).isEmpty();
        minute.set(102);
        kill.accept("quiet", 102L);
        assertThat(alerts.takeDue().orElseThrow())
                .extracting(alert -> alert.latest().node(), Alerts.Alert::others)
                .containsExactly("quiet", 1);
    }

    private static NodeState nodeWith(Finding... open) {
        return new NodeState(
                "wn1",
                "wn",
                NodeState.Origin.LIVE,
                true,
                true,
                false,
                null,
                5000,
                new Roster(
                        new NodeSummary(2, "observe", 0, null, null, List.of(), null),
                        Map.of(),
                        Map.of(),
                        List.of(open),
                        NodeHealth.UNKNOWN),
                null);
    }

    @Test
    void theRosterShowsWhatTurnedCriticalAndWhatOpenedBeforeTheJournalBegins() {
        IncidentLog log = new IncidentLog(Database.none());
        log.accept(
                "wn1",
                new Event(
                        7,
                        1000,
                        Event.OPENED,
                        7L,
                        "k",
                        Finding.ofNode("schedd.held-flood", Severity.WARNING, "Many.", null),
                        null,
                        null));
        NodeState node = nodeWith(
                Finding.ofNode("schedd.held-flood", Severity.CRITICAL, "More.", null)
                        .inIncident(7, null),
                Finding.ofNode("stuck.other", Severity.WARNING, "For days.", null)
                        .inIncident(2, null),
                Finding.ofNode("oom.node", Severity.CRITICAL, "Its event is on its way.", null)
                        .inIncident(8, null));
        assertThat(log.reconcile(node))
                .extracting(entry -> entry.finding().summary())
                .containsExactly("More.");
        assertThat(log.reconcile(node)).isEmpty();
        assertThat(log.entries()).extracting(entry -> entry.finding().summary()).containsExactly("For days.", "More.");
    }

    @Test
    void anOldIncidentIsNotTakenForItsNamesakeInANewJournal() {
        IncidentLog log = new IncidentLog(Database.none());
        Event today = opened(12, 9000, "oom.node", "bob", Map.of());
        log.accept("wn1", opened(12, 1000, "oom.node", "alice", Map.of()));
        log.accept("wn1", today);
        NodeState node = nodeWith(today.finding().inIncident(12, null));
        assertThat(log.entries())
                .extracting(FeedEntry::forgotten, entry -> entry.current(node).isPresent())
                .containsExactly(tuple(false, true), tuple(true, false));
    }
}
