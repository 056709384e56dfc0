package org.slotwarden.core.files;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The files of a packed capture, held in memory. Every directory counts as owned by root. */
public final class MemoryFiles implements NodeFiles {
    private final Map<String, String> texts;
    private final Map<String, Set<String>> children = new HashMap<>();

    /** @param texts by absolute path */
    public MemoryFiles(Map<String, String> texts) {
        this.texts = Map.copyOf(texts);
        for (String file : texts.keySet()) {
            for (String path = file; !path.isEmpty(); ) {
                int slash = path.lastIndexOf('/');
                String name = path.substring(slash + 1);
                path = path.substring(0, slash);
                children.computeIfAbsent(path, key -> new TreeSet<>()).add(name);
            }
        }
    }

    @Override
    public @Nullable String read(String path) {
        return texts.get(path);
    }

    @Override
    public boolean exists(String path) {
        return texts.containsKey(path) || children.containsKey(path);
    }

    @Override
    public @Nullable Directory directory(String path) {
        return children.containsKey(path)
                ? new Directory(path, Integer.toUnsignedLong(path.hashCode()), false, true)
                : null;
    }

    @Override
    public List<String> names(String path) {
        return List.copyOf(children.getOrDefault(path, Set.of()));
    }

    @Override
    public Below readBelow(String path, String file, int maxDirectories) {
        Map<String, String> found = new LinkedHashMap<>();
        Deque<String> pending = new ArrayDeque<>(List.of(path));
        for (int seen = 0; seen < maxDirectories && !pending.isEmpty(); seen++) {
            String directory = pending.remove();
            String text = read(directory + "/" + file);
            if (text != null) found.put(directory.equals(path) ? "" : directory.substring(path.length() + 1), text);
            directories(directory).forEach(child -> pending.add(child.path()));
        }
        return new Below(found, pending.isEmpty());
    }
}
