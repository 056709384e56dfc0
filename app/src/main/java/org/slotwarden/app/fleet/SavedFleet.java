package org.slotwarden.app.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.connect.Target;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.Wire;

/** The nodes that the console opens when it is given none: every node that has answered it, until it is removed. */
public final class SavedFleet {
    private static final int FORMAT = 1;

    private record Stored(int format, List<Target> nodes) {}

    private final Path file;
    private Set<Target> known = Set.of();

    public SavedFleet(Path file) {
        this.file = file;
    }

    public synchronized List<Target> load() {
        if (!Files.exists(file)) return List.of();
        try {
            Stored stored = Wire.read(Files.readAllBytes(file), Stored.class);
            if (stored.format() != FORMAT)
                throw new IOException("format " + stored.format() + " needs a newer Slotwarden");
            known = Set.copyOf(stored.nodes());
            return stored.nodes();
        } catch (IOException e) {
            String line = e instanceof JsonProcessingException json && json.getLocation() != null
                    ? ", line " + json.getLocation().getLineNr()
                    : "";
            throw new BadInputException(file + line + ": " + Causes.of(e));
        }
    }

    /** Each with the group that it was saved in. */
    public List<Target> grouped(List<Target> targets) {
        Map<String, Target> byName = load().stream().collect(toMap(Target::name, node -> node, (a, b) -> b));
        return targets.stream()
                .map(target -> target.inGroup(
                        byName.getOrDefault(target.name(), target).group()))
                .toList();
    }

    public synchronized void setGroup(Collection<String> names, @Nullable String group) throws IOException {
        save(load().stream()
                .map(node -> names.contains(node.name()) ? node.inGroup(group) : node)
                .toList());
    }

    public synchronized void add(Target target) throws IOException {
        // A thousand nodes that answer must not each have the file read again.
        if (known.contains(target)) return;
        List<Target> nodes = new ArrayList<>(load());
        if (nodes.contains(target)) return;
        nodes.removeIf(node -> node.name().equals(target.name()));
        nodes.add(target);
        save(nodes);
    }

    public synchronized void remove(Collection<String> names) throws IOException {
        save(load().stream().filter(node -> !names.contains(node.name())).toList());
    }

    private void save(List<Target> nodes) throws IOException {
        Path draft = Files.createTempFile(Files.createDirectories(requireNonNull(file.getParent())), ".fleet", null);
        Files.writeString(draft, Wire.pretty(new Stored(FORMAT, nodes)) + "\n");
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        known = Set.copyOf(nodes);
    }
}
