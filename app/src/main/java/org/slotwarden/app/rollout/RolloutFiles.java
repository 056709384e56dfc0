package org.slotwarden.app.rollout;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.POJONode;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.Wire;

/** Stores each rollout in a file, with a lock held by the process that drives it. The OS frees the lock if that process dies. */
final class RolloutFiles {
    private static final int FORMAT = 1;
    private static final String JSON = ".json";
    /** Where release 0.1.0 stored the rollouts of fixes. */
    private static final String FIXES = "fixes";

    private record Stored(int format, JsonNode rollout) {}

    private final Path directory;
    private final Map<String, FileChannel> locks = new HashMap<>();

    RolloutFiles(Path directory) {
        this.directory = directory;
    }

    /** When each rollout was last written, by id. */
    Map<String, FileTime> list() throws IOException {
        Map<String, FileTime> found = new HashMap<>();
        for (Path file : rolloutsIn(directory.resolve(FIXES)))
            Files.move(file, directory.resolve(file.getFileName()), StandardCopyOption.ATOMIC_MOVE);
        for (Path file : rolloutsIn(directory))
            found.put(file.getFileName().toString().replace(JSON, ""), Files.getLastModifiedTime(file));
        return found;
    }

    private static List<Path> rolloutsIn(Path place) throws IOException {
        if (Files.notExists(place)) return List.of();
        try (Stream<Path> files = Files.list(place)) {
            return files.filter(file -> file.toString().endsWith(JSON)).toList();
        }
    }

    private Path file(String id) {
        return directory.resolve(id + JSON);
    }

    Rollout read(String id) throws IOException {
        Path file = file(id);
        try {
            Stored stored = Wire.read(Files.readAllBytes(file), Stored.class);
            if (stored.format() != FORMAT)
                throw new IOException("format " + stored.format() + " needs a newer Slotwarden");
            Rollout rollout = Wire.read(stored.rollout(), Rollout.class);
            if (!rollout.id().equals(id)) throw new IOException("it is a copy of rollout " + rollout.id());
            return rollout;
        } catch (IOException e) {
            throw new IOException(file + ": " + Causes.of(e), e);
        }
    }

    /** Writes atomically, and syncs the content to disk before returning. */
    void write(Rollout rollout) throws IOException {
        Path file = file(rollout.id());
        Path draft = file.resolveSibling(rollout.id() + ".new");
        Files.write(
                draft,
                Wire.line(new Stored(FORMAT, new POJONode(rollout))),
                StandardOpenOption.CREATE,
                StandardOpenOption.TRUNCATE_EXISTING,
                StandardOpenOption.WRITE,
                StandardOpenOption.SYNC);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    /** Returns whether this process now holds the lock. */
    synchronized boolean lock(String id) throws IOException {
        if (locks.containsKey(id)) return true;
        FileChannel channel = FileChannel.open(
                Files.createDirectories(directory).resolve(id + ".lock"),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE);
        try {
            if (channel.tryLock() != null) locks.put(id, channel);
        } finally {
            if (!locks.containsKey(id)) channel.close();
        }
        return locks.containsKey(id);
    }

    synchronized void unlock(String id) throws IOException {
        FileChannel channel = locks.remove(id);
        if (channel != null) channel.close();
    }

    void delete(String id) throws IOException {
        Files.deleteIfExists(file(id));
        Files.deleteIfExists(directory.resolve(id + ".lock"));
    }
}
