package org.slotwarden.daemon.enforce;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.enforce.Ceiling;
import org.slotwarden.core.enforce.RunState;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.daemon.act.Actuator;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.text.Causes;

/**
 * Keeps systemd from writing Docker's limit over a job's ceiling, which follows any daemon-reload. Calls to systemd run on the
 * restore lane, so that a job's limits reach systemd in order.
 */
final class UnitLimits {
    /**
     * More than runc uses while it starts a container. Until then systemd is told nothing: a change to the scope makes systemd
     * replace the device filter that runc is attaching, and the job then fails to start.
     */
    private static final long STARTED_BYTES = 32 * MIB;

    private final Actuator actuator;
    private final Lane restores;
    private final Map<SlotCgroup, Limit> told = new ConcurrentHashMap<>();
    private final Map<SlotCgroup, Limit> ceilings = new ConcurrentHashMap<>();

    UnitLimits(Actuator actuator, Lane restores) {
        this.actuator = actuator;
        this.restores = restores;
    }

    /**
     * Notes that a container's cgroup has got a ceiling. Call on the enforcement lane.
     *
     * @param replaced the limit that the ceiling replaced. If Docker has set that limit anew, systemd must be told again
     */
    void ceilingWritten(SlotCgroup cgroup, @Nullable Limit replaced, Limit ceiling) {
        boolean replacedOurs =
                Objects.equals(ceilings.put(cgroup, ceiling), replaced) || Ceiling.OPEN_SCOPE.equals(replaced);
        if (!replacedOurs) told.remove(cgroup);
    }

    /** Lifts systemd's limit on each started container that has a ceiling. Call on the enforcement lane, after each sample. */
    void follow(List<RunState> runs) {
        if (told.isEmpty() && ceilings.isEmpty()) return;
        Set<SlotCgroup> present = runs.stream().map(run -> run.run().cgroup()).collect(toSet());
        told.keySet().retainAll(present);
        ceilings.keySet().retainAll(present);
        for (RunState run : runs) {
            SlotCgroup cgroup = run.run().cgroup();
            if (cgroup != null
                    && ceilings.containsKey(cgroup)
                    && requireNonNullElse(run.run().memory().chargedBytes(), 0L) >= STARTED_BYTES
                    && !Ceiling.OPEN_SCOPE.equals(told.put(cgroup, Ceiling.OPEN_SCOPE)))
                restores.execute(() -> {
                    // A restore that was queued earlier may have ended the ceiling.
                    if (ceilings.containsKey(cgroup)) set(cgroup, Ceiling.OPEN_SCOPE);
                });
        }
    }

    /** Gives systemd the cgroup's final limit. Call on the restore lane. */
    void settle(SlotCgroup cgroup, Limit limit) {
        ceilings.remove(cgroup);
        if (cgroup.container() != null && !limit.equals(told.put(cgroup, limit))) set(cgroup, limit);
    }

    private void set(SlotCgroup cgroup, Limit limit) {
        try {
            actuator.setUnitLimit(cgroup, limit);
        } catch (IOException e) {
            told.remove(cgroup, limit);
            Log.warn("cannot tell systemd the limit of " + cgroup.path() + ": " + Causes.of(e));
        }
    }
}
