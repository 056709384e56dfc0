package org.slotwarden.app.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.app.policy.Library;
import org.slotwarden.protocol.model.Event;

class FormatTest {
    @TempDir
    Path directory;

    private Path database(String script) throws SQLException {
        Path file = directory.resolve("console.db");
        try (java.sql.Connection sqlite = java.sql.DriverManager.getConnection("jdbc:sqlite:" + file);
                java.sql.Statement statement = sqlite.createStatement()) {
            statement.executeUpdate(script);
        }
        return file;
    }

    @Test
    void aDatabaseOfFormatOneOpensWhole() throws SQLException {
        Path file = database("""
PRAGMA user_version = 1;
CREATE TABLE events (at_millis INTEGER, node TEXT, seq INTEGER, json TEXT, UNIQUE (at_millis, node, seq));
CREATE TABLE cursors (node TEXT PRIMARY KEY, seq INTEGER, at_millis INTEGER);
CREATE TABLE contexts (at_millis INTEGER, node TEXT, seq INTEGER, json TEXT, UNIQUE (at_millis, node, seq));
CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT);
INSERT INTO events VALUES (5, 'wn1', 7, '{"seq":7,"atMillis":5,"type":"opened","incident":7,"key":"k","finding":{"kind":"oom.node","severity":"critical","summary":"Killed.","evidence":{}}}');
INSERT INTO cursors VALUES ('wn1', 9, 6);
INSERT INTO settings VALUES ('policy:Batch', '{"format":1,"mode":"soft"}'), ('policy-of-group:wn', '"Batch"');
""");
        try (Database database = Database.open(file)) {
            IncidentLog log = new IncidentLog(database);
            Library library = new Library(new Settings(database));
            assertThat(log.of("wn1"))
                    .extracting(entry -> entry.finding().summary())
                    .containsExactly("Killed.");
            assertThat(log.last("wn1")).isEqualTo(new Event.Cursor(9, 6));
            assertThat(library.ofGroup("wn")
                            .flatMap(library::get)
                            .map(policy -> policy.get("mode").asText()))
                    .hasValue("soft");
        }
    }

    @Test
    void aLaterOneIsLeftAsItIs() throws Exception {
        Path file = database("PRAGMA user_version = 2; CREATE TABLE later (x);");
        byte[] before = Files.readAllBytes(file);
        try (Database database = Database.open(file)) {
            new Settings(database).put("theme", "dark");
            assertThat(database.problem()).contains("newer");
        }
        assertThat(file).hasBinaryContent(before);
    }
}
