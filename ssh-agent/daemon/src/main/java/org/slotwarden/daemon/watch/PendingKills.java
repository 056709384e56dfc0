package org.slotwarden.daemon.watch;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.oom.OomVerdict;
import org.slotwarden.core.oom.UnnamedKill;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.SlotNaming;
import org.slotwarden.core.sample.SlotUse;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.protocol.model.Finding;

/** Defers verdicts that lack a job, for a bounded time, while asking which job had the slot. Use from the sampler's lane. */
final class PendingKills {
    private static final long WAIT_MILLIS = 25_000;
    private static final long ASK_EVERY_MILLIS = 3000;
    private static final int MAX_PENDING = 256;

    /** The batch system's record of which jobs used its slots. May block. */
    interface SlotUses {
        List<SlotUse> since(long epochMillis) throws IOException;
    }

    private final SlotUses uses;
    private final SlotNaming naming;
    private final Scheduler clock;
    private final Lane lane;
    private final Lane queries;
    private final BiConsumer<UnnamedKill, Finding> verdicts;
    private final Map<UnnamedKill, Long> deadlinesMillis = new LinkedHashMap<>();
    private long askAfterMillis;

    /** @param verdicts called once for each kill, whether or not its job was found */
    PendingKills(
            SlotUses uses, SlotNaming naming, Scheduler clock, Lane lane, BiConsumer<UnnamedKill, Finding> verdicts) {
        this.uses = uses;
        this.naming = naming;
        this.clock = clock;
        this.lane = lane;
        this.verdicts = verdicts;
        queries = clock.lane("victims");
    }

    /** False if too many are waiting already. */
    boolean offer(UnnamedKill kill) {
        if (deadlinesMillis.size() >= MAX_PENDING) return false;
        deadlinesMillis.put(kill, clock.steadyMillis() + WAIT_MILLIS);
        return true;
    }

    void sampled(List<Run> runs) {
        long now = clock.steadyMillis();
        settle(waiting(), kill -> kill.verdictAmongRuns(runs));
        settle(
                waiting(),
                kill -> now >= deadlinesMillis.getOrDefault(kill, now)
                        ? OomVerdict.of(kill.kill(), kill.context())
                        : null);
        if (!deadlinesMillis.isEmpty() && now >= askAfterMillis) ask(waiting());
    }

    /** The answer is applied only to the kills that were pending before the query. */
    private void ask(List<UnnamedKill> kills) {
        askAfterMillis = Long.MAX_VALUE;
        long sinceMillis =
                kills.stream().mapToLong(UnnamedKill::fromMillis).min().orElseThrow();
        CompletableFuture<?> unused = queries.supply(() -> uses.since(sinceMillis))
                .whenComplete((answer, failure) -> lane.execute(() -> {
                    askAfterMillis = clock.steadyMillis() + ASK_EVERY_MILLIS;
                    if (failure == null) settle(kills, kill -> kill.verdictAmongUses(answer, naming));
                }));
    }

    private void settle(List<UnnamedKill> kills, Function<UnnamedKill, @Nullable Finding> judge) {
        for (UnnamedKill kill : kills) {
            Finding verdict = judge.apply(kill);
            if (verdict != null && deadlinesMillis.remove(kill) != null) verdicts.accept(kill, verdict);
        }
    }

    private List<UnnamedKill> waiting() {
        return List.copyOf(deadlinesMillis.keySet());
    }
}
