package org.slotwarden.core.stuck;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.BlockedThread;

/** Tells a thread that stays in D from a busy one that is often there: a stuck thread makes no context switch. */
public final class StuckTracker {
    public static final long STUCK_AFTER_MILLIS = 30_000;

    /** A blocked thread, and when it was last seen to have moved. */
    public record Suspect(String runId, BlockedThread thread, long sinceMillis) {}

    /** A throttled thread wakes every two seconds, reclaims for a while, and is put to sleep again. */
    private static final long THROTTLED_AWAKE_MILLIS = 7000;

    private final Map<Integer, Suspect> suspects = new TreeMap<>();
    private final Map<Integer, Long> throttledMillis = new HashMap<>();

    /** Notes a thread that a sweep found in D. */
    public void found(String runId, BlockedThread thread, long nowMillis) {
        suspects.putIfAbsent(thread.tid(), new Suspect(runId, thread, nowMillis));
    }

    /** Looks at each suspect again, and gives those that are stuck, by run. */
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
            if (!before.equals(now) && !stillThrottled) {
                suspects.remove(before.tid());
                throttledMillis.remove(before.tid());
                if (now != null) found(suspect.runId(), now, nowMillis);
            } else if (nowMillis - suspect.sinceMillis() >= STUCK_AFTER_MILLIS) {
                stuck.computeIfAbsent(suspect.runId(), id -> new ArrayList<>()).add(suspect);
            }
        }
        return stuck;
    }
}
