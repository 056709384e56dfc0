package org.slotwarden.core.closing;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.ClosingReplay;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;

/**
 * Works out from a node's journal when the node would have closed itself. The journal still includes the jobs that a closure would
 * have kept from starting.
 */
public final class ClosingReplayer {
    /** Roughly how long a node takes to ask the pool before closing. */
    private static final long DECIDING_MILLIS = 30_000;

    private final List<String> kinds;
    private final Map<Long, Finding> open = new HashMap<>();
    private final Deque<Long> recentClosures = new ArrayDeque<>();
    private @Nullable Long firstMillis;
    private @Nullable Long causeSinceMillis;
    private @Nullable Long closedSinceMillis;
    private long quietSinceMillis;
    private long quietMillis;
    private long closedMillis;
    private int times;

    private ClosingReplayer(List<String> kinds) {
        this.kinds = kinds;
    }

    public static ClosingReplay replay(Stream<Event> journal, List<String> kinds, long nowMillis) {
        ClosingReplayer node = new ClosingReplayer(kinds);
        journal.forEachOrdered(node::happened);
        node.passTo(nowMillis);
        Long since = node.closedSinceMillis;
        return new ClosingReplay(
                node.times,
                node.closedMillis + (since == null ? 0 : nowMillis - since),
                Math.max(0, nowMillis - requireNonNullElse(node.firstMillis, nowMillis)),
                since != null);
    }

    private void happened(Event event) {
        if (firstMillis == null) firstMillis = event.atMillis();
        passTo(event.atMillis());
        if (event.type().equals(Event.OPENED) && ClosingRule.keepsClosed(event.finding(), kinds))
            open.put(event.seq(), event.finding());
        else if (event.type().equals(Event.RESOLVED) && open.remove(event.incident()) != null)
            quietSinceMillis = event.atMillis();
        if (ClosingRule.cause(open.values(), kinds) == null) causeSinceMillis = null;
        else if (causeSinceMillis == null) causeSinceMillis = event.atMillis();
    }

    private void passTo(long millis) {
        if (closedSinceMillis == null && causeSinceMillis != null && millis >= causeSinceMillis + DECIDING_MILLIS) {
            long at = causeSinceMillis + DECIDING_MILLIS;
            recentClosures.removeIf(earlier -> at - earlier > ClosingRule.MEMORY_MILLIS);
            quietMillis = ClosingRule.quietMillis(recentClosures.size());
            recentClosures.add(at);
            closedSinceMillis = at;
            times++;
        } else if (closedSinceMillis != null && open.isEmpty() && millis >= quietSinceMillis + quietMillis) {
            closedMillis += quietSinceMillis + quietMillis - closedSinceMillis;
            closedSinceMillis = null;
        }
    }
}
