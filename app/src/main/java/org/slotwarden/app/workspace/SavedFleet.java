package org.slotwarden.app.workspace;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.pool.Pool;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.Wire;

/** The nodes and pools that the console opens when none is named: every one that has answered and has not been removed. */
public final class SavedFleet {
    private static final int FORMAT = 1;

    /** @param groups by node name, the groups chosen for the nodes of pools */
    private record Stored(
            int format,
            List<Target> nodes,
            @Nullable List<Pool> pools,
            @Nullable Map<String, String> groups) {}

    private final Path file;
    private final Set<Target> waiting = ConcurrentHashMap.newKeySet();
    private volatile Set<Target> known = Set.of();

    public SavedFleet(Path file) {
        this.file = file;
    }

    private synchronized Stored read() {
        if (!Files.exists(file)) return new Stored(FORMAT, List.of(), null, null);
        try {
            Stored stored = Wire.read(Files.readAllBytes(file), Stored.class);
            if (stored.format() != FORMAT)
                throw new IOException("format " + stored.format() + " needs a newer Slotwarden");
            known = Set.copyOf(stored.nodes());
            return stored;
        } catch (IOException e) {
            String line = e instanceof JsonProcessingException json && json.getLocation() != null
                    ? ", line " + json.getLocation().getLineNr()
                    : "";
            throw new BadInputException(file + line + ": " + Causes.of(e));
        }
    }

    public List<Target> load() {
        return read().nodes();
    }

    public List<Pool> pools() {
        return requireNonNullElse(read().pools(), List.of());
    }

    public Map<String, String> groups() {
        return requireNonNullElse(read().groups(), Map.of());
    }

    /** The targets, each with its saved group. */
    public List<Target> grouped(List<Target> targets) {
        Map<String, Target> byName = load().stream().collect(toMap(Target::name, node -> node, (a, b) -> b));
        return targets.stream()
                .map(target -> target.withGroup(
                        byName.getOrDefault(target.name(), target).group()))
                .toList();
    }

    public synchronized void setGroup(Collection<String> names, @Nullable String group) throws IOException {
        Set<String> moved = Set.copyOf(names);
        Map<String, String> groups = new TreeMap<>(groups());
        groups.keySet().removeAll(moved);
        if (group != null) moved.forEach(name -> groups.put(name, group));
        load().forEach(node -> groups.remove(node.name()));
        save(
                load().stream()
                        .map(node -> moved.contains(node.name()) ? node.withGroup(group) : node)
                        .toList(),
                pools(),
                groups);
    }

    /** A thousand nodes can answer at once, so the thread that gets the lock saves all waiting targets in one write. */
    public void add(Target target) throws IOException {
        if (known.contains(target)) return;
        waiting.add(target);
        synchronized (this) {
            if (!waiting.contains(target)) return;
            List<Target> batch = List.copyOf(waiting);
            batch.forEach(waiting::remove);
            Stored stored = read();
            Map<String, Target> nodes = new LinkedHashMap<>();
            Stream.concat(stored.nodes().stream(), batch.stream()).forEach(node -> nodes.put(node.name(), node));
            save(List.copyOf(nodes.values()), stored.pools(), stored.groups());
        }
    }

    public synchronized void remove(Collection<String> names) throws IOException {
        Set<String> removed = Set.copyOf(names);
        save(load().stream().filter(node -> !removed.contains(node.name())).toList(), pools(), groups());
    }

    /** @param pool null to remove the pool */
    public synchronized void setPool(String name, @Nullable Pool pool) throws IOException {
        save(
                load(),
                Stream.concat(
                                pools().stream()
                                        .filter(other -> !other.host().name().equals(name)),
                                Stream.ofNullable(pool))
                        .toList(),
                groups());
    }

    private void save(List<Target> nodes, @Nullable List<Pool> pools, @Nullable Map<String, String> groups)
            throws IOException {
        Path draft = Files.createTempFile(Files.createDirectories(requireNonNull(file.getParent())), ".fleet", null);
        Files.writeString(
                draft,
                Wire.pretty(new Stored(
                                FORMAT,
                                nodes,
                                pools == null || pools.isEmpty() ? null : pools,
                                groups == null || groups.isEmpty() ? null : groups))
                        + "\n");
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        known = Set.copyOf(nodes);
    }
}
