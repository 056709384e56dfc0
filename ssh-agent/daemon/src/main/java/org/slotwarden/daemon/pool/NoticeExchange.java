package org.slotwarden.daemon.pool;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.pool.Notice;
import org.slotwarden.core.pool.PoolState;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.protocol.text.Causes;

/**
 * Puts this node's notices in the startd's ad, and reads other nodes' notices from the collector. Nodes that decide at the same
 * moment agree, because each posts, waits for the other notices to arrive, and only then reads. Not thread-safe: use from one
 * lane.
 */
final class NoticeExchange {
    /** The time for a notice to get from a node's configuration to the collector. */
    private static final long SETTLE_MILLIS = 20_000;

    private static final long SOON_MILLIS = 60_000;
    private static final long LONGEST_RETRY_MILLIS = 600_000;

    /** Even if every node is polling, the collector gets about two queries a second. */
    private static final long MILLIS_PER_NODE = 500;

    private final StartdSettings startd;
    private final Lane.Work<PoolState> collector;
    private final Scheduler clock;
    private final Lane changes;
    private final Map<Notice, Long> postedMillis = new HashMap<>();
    private volatile boolean writing;
    private @Nullable PoolState last;
    private @Nullable String problem;
    private long askedMillis;

    NoticeExchange(StartdSettings startd, Lane.Work<PoolState> collector, Scheduler clock, Lane changes) {
        this.startd = startd;
        this.collector = collector;
        this.clock = clock;
        this.changes = changes;
    }

    String host() {
        return startd.host();
    }

    /** Replaces the node's notices, asynchronously. Call repeatedly until the startd's settings show them. */
    void post(List<Notice> wanted) {
        postedMillis.keySet().retainAll(wanted);
        if (wanted.isEmpty()) last = null;
        if (writing) return;
        if (wanted.equals(startd.notices())) {
            wanted.forEach(notice -> postedMillis.putIfAbsent(notice, clock.steadyMillis()));
            return;
        }
        writing = true;
        changes.execute(() -> {
            try {
                startd.setNotices(wanted);
            } finally {
                writing = false;
            }
        });
    }

    /**
     * The pool's state, read once {@code own} has had time to settle; null until the collector shows that notice. May block.
     *
     * @param soon whether this is one of the few nodes that may ask every minute
     */
    @Nullable
    PoolState read(Notice own, boolean soon) {
        long now = clock.steadyMillis();
        Long posted = postedMillis.get(own);
        if (posted == null || now < posted + SETTLE_MILLIS) return null;
        PoolState known = showing(own);
        long periodMillis = known == null
                ? Math.min(LONGEST_RETRY_MILLIS, Math.max(SETTLE_MILLIS, (now - posted) / 2))
                : soon ? SOON_MILLIS : Math.max(SOON_MILLIS, known.size() * MILLIS_PER_NODE);
        if (askedMillis < posted + SETTLE_MILLIS || now - askedMillis >= periodMillis) ask();
        return showing(own);
    }

    private @Nullable PoolState showing(Notice own) {
        return last != null && last.shows(host(), own) ? last : null;
    }

    private void ask() {
        askedMillis = clock.steadyMillis();
        try {
            last = collector.run();
            problem = null;
        } catch (IOException e) {
            last = null;
            problem = Causes.of(e);
        }
    }

    /** Why {@link #read} keeps returning null. */
    String problem() {
        return problem != null
                ? "the collector cannot be asked (" + problem + ")"
                : "this node's own ad has not reached the collector";
    }
}
