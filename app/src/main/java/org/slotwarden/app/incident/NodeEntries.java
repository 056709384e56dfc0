package org.slotwarden.app.incident;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One node's share of the incident log, capped so that no node can evict other nodes' entries. Guarded by the log's lock. */
final class NodeEntries {
    private static final int MAX_ENTRIES = 20_000;
    private static final long MAX_BYTES = 24 << 20;

    /** Keyed by the node's incident number. */
    final Map<Long, FeedEntry.Id> incidents = new HashMap<>();
    /** The entries added since the node last began a new journal. */
    final Set<FeedEntry.Id> remembered = new HashSet<>();
    /** In arrival order, since the node's clock cannot be trusted. */
    private final Map<FeedEntry.Id, Integer> sizes = new LinkedHashMap<>();

    private long bytes;

    void add(FeedEntry entry, int size) {
        sizes.put(entry.id(), size);
        bytes += size;
        remembered.add(entry.id());
        if (entry.incident()) incidents.put(entry.id().seq(), entry.id());
    }

    void remove(FeedEntry.Id id) {
        bytes -= requireNonNullElse(sizes.remove(id), 0);
        remembered.remove(id);
        incidents.remove(id.seq(), id);
    }

    /** The next entry to evict, or null if the node is within its limits. */
    FeedEntry.@Nullable Id surplus() {
        return sizes.size() > MAX_ENTRIES || bytes > MAX_BYTES ? oldest() : null;
    }

    int size() {
        return sizes.size();
    }

    FeedEntry.Id oldest() {
        return sizes.keySet().iterator().next();
    }
}
