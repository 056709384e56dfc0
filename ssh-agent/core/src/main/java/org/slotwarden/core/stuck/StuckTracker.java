package org.slotwarden.core.stuck;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.BlockedThread;

/** Distinguishes a thread stuck in D state from a busy thread that is often in D: a stuck thread makes no context switch. */
public final class StuckTracker {
    public static final long STUCK_AFTER_MILLIS = 30_000;

    /** A FUSE daemon can be busy with one request for long, as CVMFS is while it fetches a large file. */
    private static final long SLEEPING_STUCK_AFTER_MILLIS = 120_000;
    /** The run id for a thread that belongs to no running job. */
    public static final String NO_RUN = "";

    /** A blocked thread, and when it was last seen to make progress. */
    public record Suspect(String runId, BlockedThread thread, long sinceMillis) {}

    /** A throttled thread wakes every two seconds, reclaims for a while, and is put to sleep again. */
    private static final long THROTTLED_AWAKE_MILLIS = 7000;

    private static final String RPC_WAIT = "rpc_wait_bit_killable";
    /** The most context switches between two checks for which an NFS call counts as only retrying. */
    private static final long RETRY_SWITCHES = 8;

    private final Map<Integer, Suspect> suspects = new TreeMap<>();
    private final Map<Integer, Long> throttledMillis = new HashMap<>();

    /** Notes a thread that a sweep found in D. */
    public void found(String runId, BlockedThread thread, long nowMillis) {
        suspects.merge(
                thread.tid(),
                new Suspect(runId, thread, nowMillis),
                (known, unused) -> new Suspect(runId, known.thread(), known.sinceMillis()));
    }

    /** Checks each suspect again, and returns the stuck suspects by run id. */
    public Map<String, List<Suspect>> recheck(
            Function<BlockedThread, @Nullable BlockedThread> look, Set<String> runIds, long nowMillis) {
        Map<String, List<Suspect>> stuck = new LinkedHashMap<>();
        for (Suspect suspect : List.copyOf(suspects.values())) {
            BlockedThread before = suspect.thread();
            BlockedThread now = runIds.contains(suspect.runId()) ? look.apply(before) : null;
            if (now != null && StuckVerdict.throttled(now)) throttledMillis.put(now.tid(), nowMillis);
            boolean stillThrottled = StuckVerdict.throttled(before)
                    && runIds.contains(suspect.runId())
                    && nowMillis - throttledMillis.getOrDefault(before.tid(), suspect.sinceMillis())
                            <= THROTTLED_AWAKE_MILLIS;
            if (now != null && onlyRetriesRpc(before, now)) {
                suspects.put(now.tid(), new Suspect(suspect.runId(), now, suspect.sinceMillis()));
                if (nowMillis - suspect.sinceMillis() >= STUCK_AFTER_MILLIS)
                    stuck.computeIfAbsent(suspect.runId(), id -> new ArrayList<>())
                            .add(suspect);
            } else if (!before.equals(now) && !stillThrottled) {
                suspects.remove(before.tid());
                throttledMillis.remove(before.tid());
                if (now != null) found(suspect.runId(), now, nowMillis);
            } else if (nowMillis - suspect.sinceMillis()
                    >= (before.sleeping() ? SLEEPING_STUCK_AFTER_MILLIS : STUCK_AFTER_MILLIS)) {
                stuck.computeIfAbsent(suspect.runId(), id -> new ArrayList<>()).add(suspect);
            }
        }
        return stuck;
    }

    /** A call to a dead NFS server wakes every few seconds to retry. A call to a live server wakes hundreds of times as often. */
    private static boolean onlyRetriesRpc(BlockedThread before, BlockedThread now) {
        return Stream.of(before, now).allMatch(thread -> RPC_WAIT.equals(thread.waitChannel()))
                && before.switches() != null
                && now.switches() != null
                && now.switches() - before.switches() <= RETRY_SWITCHES;
    }
}
