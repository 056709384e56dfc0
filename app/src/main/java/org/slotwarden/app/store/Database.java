package org.slotwarden.app.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.threads.Background;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Printable;

/**
 * The console's SQLite file. Writes are queued, and committed in order on a dedicated thread. After a failure nothing more is
 * written, so that the file has no gaps: the next start fetches the missing events from the nodes. Monitoring continues without the
 * file.
 */
public final class Database implements AutoCloseable {
    private static final int FORMAT = 1;
    private static final int WAIT_SECONDS = 10;
    private static final List<String> SCHEMA = List.of(
            "CREATE TABLE IF NOT EXISTS events (at_millis INTEGER, node TEXT, seq INTEGER, json TEXT, UNIQUE (at_millis, node, seq))",
            "CREATE TABLE IF NOT EXISTS cursors (node TEXT PRIMARY KEY, seq INTEGER, at_millis INTEGER)",
            "CREATE TABLE IF NOT EXISTS contexts (at_millis INTEGER, node TEXT, seq INTEGER, json TEXT, UNIQUE (at_millis, node, seq))",
            "CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, json TEXT)",
            "PRAGMA user_version = " + FORMAT);

    /** Takes one row of a result. */
    public interface RowReader {
        void read(ResultSet row) throws SQLException, IOException;
    }

    private record Write(String sql, List<Object> values) {}

    private static final Write LAST = new Write("", List.of());

    private final String name;
    private final BlockingQueue<Write> writes = new ArrayBlockingQueue<>(50_000);
    private final CountDownLatch finished = new CountDownLatch(1);
    private @Nullable Connection connection;
    private volatile @Nullable String problem;

    private Database(String name) {
        this.name = name;
    }

    public static Database open(Path file) {
        Database database = new Database(file.toString());
        try {
            Files.createDirectories(requireNonNull(file.getParent()));
            database.connect("jdbc:sqlite:" + file.toUri());
        } catch (IOException | SQLException e) {
            database.fail(Causes.of(e));
        }
        return database;
    }

    /** A database that stores nothing. */
    public static Database none() {
        return new Database("");
    }

    private void connect(String url) throws SQLException {
        Connection opened = DriverManager.getConnection(url);
        try (Statement statement = opened.createStatement()) {
            statement.execute("PRAGMA busy_timeout = " + WAIT_SECONDS * 1000);
            try (ResultSet version = statement.executeQuery("PRAGMA user_version")) {
                if (version.next() && version.getInt(1) > FORMAT)
                    throw new SQLException("format " + version.getInt(1) + " needs a newer Slotwarden");
            }
            for (String sql : SCHEMA) statement.execute(sql);
        } catch (SQLException e) {
            opened.close();
            throw e;
        }
        connection = opened;
        Background.daemon("database", () -> keepWriting(opened)).start();
    }

    /** Never blocks. */
    public void write(String sql, Object... values) {
        if (connection != null && problem == null && !writes.offer(new Write(sql, List.of(values))))
            fail("the disk does not keep up");
    }

    /** Blocks a heavy writer while the queue is over half full. Do not call on the UI thread. */
    public void awaitRoom() {
        for (int i = 0; i < WAIT_SECONDS * 10 && problem == null && writes.remainingCapacity() < writes.size(); i++)
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
    }

    /** Blocks. A row that cannot be read is skipped. */
    public synchronized void read(String sql, RowReader reader, Object... values) {
        if (connection == null) return;
        try (PreparedStatement statement = bind(connection.prepareStatement(sql), List.of(values));
                ResultSet rows = statement.executeQuery()) {
            while (rows.next()) {
                try {
                    reader.read(rows);
                } catch (IOException e) {
                    System.err.println("slotwarden: " + name + ": passing over a row: " + Printable.of(Causes.of(e)));
                }
            }
        } catch (SQLException e) {
            fail(Causes.of(e));
        }
    }

    private void keepWriting(Connection opened) {
        try (opened) {
            for (List<Write> batch = new ArrayList<>(); ; batch.clear()) {
                batch.add(writes.take());
                writes.drainTo(batch, 5000);
                boolean last = batch.remove(LAST);
                if (problem == null) commit(opened, batch);
                if (last) return;
            }
        } catch (SQLException | InterruptedException e) {
            fail(Causes.of(e));
        } finally {
            finished.countDown();
        }
    }

    private synchronized void commit(Connection opened, List<Write> batch) throws SQLException {
        Map<String, PreparedStatement> prepared = new HashMap<>();
        try (Statement statement = opened.createStatement()) {
            statement.execute("BEGIN IMMEDIATE");
            for (Write write : batch) {
                if (!prepared.containsKey(write.sql())) prepared.put(write.sql(), opened.prepareStatement(write.sql()));
                bind(requireNonNull(prepared.get(write.sql())), write.values()).executeUpdate();
            }
            statement.execute("COMMIT");
        } finally {
            for (PreparedStatement statement : prepared.values()) statement.close();
        }
    }

    private static PreparedStatement bind(PreparedStatement statement, List<Object> values) throws SQLException {
        for (int i = 0; i < values.size(); i++) statement.setObject(i + 1, values.get(i));
        return statement;
    }

    private void fail(String cause) {
        if (problem == null) problem = "Incidents and settings are not being saved. " + name + ": " + cause;
    }

    /** Why nothing is being saved, or null. */
    public @Nullable String problem() {
        return problem;
    }

    /** Waits a limited time for the queued writes. */
    @Override
    public void close() {
        try {
            if (connection != null
                    && writes.offer(LAST, WAIT_SECONDS, TimeUnit.SECONDS)
                    && !finished.await(WAIT_SECONDS, TimeUnit.SECONDS)) fail("the disk does not keep up");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
