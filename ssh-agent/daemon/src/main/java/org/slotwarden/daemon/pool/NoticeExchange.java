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
 * Puts this node's notices in the startd's ad, and reads the other nodes' from the collector. Nodes that decide at the same moment
 * agree, because each first posts its notice, then waits for the others' to arrive, and only then reads. For one lane.
 */
final class NoticeExchange {
    /** For a notice to get from a node's configuration to the collector. */
    private static final long SETTLE_MILLIS = 20_000;

    private static final long SOON_MILLIS = 60_000;
    private static final long LONGEST_RETRY_MILLIS = 600_000;

    /** If the whole pool waits, the collector gets about two questions a second. */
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

    /** Makes these the node's only notices. Call it again until they show. */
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
     * The pool, from after one of this node's notices had settled there; null until the collector shows that. It may block.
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

    /** Why {@link #read} gives nothing, once that has gone on for a while. */
    String problem() {
        return problem != null
                ? "the collector cannot be asked (" + problem + ")"
                : "this node's own ad has not reached the collector";
    }
}
