package org.slotwarden.daemon.enforce;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.util.HashMap;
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
    private final Actuator actuator;
    private final Lane restores;
    private final Map<SlotCgroup, Limit> told = new ConcurrentHashMap<>();
    private final Map<SlotCgroup, Limit> ceilings = new HashMap<>();

    UnitLimits(Actuator actuator, Lane restores) {
        this.actuator = actuator;
        this.restores = restores;
    }

    /**
     * Lifts systemd's limit on a container's cgroup that has got a ceiling. Call on the enforcement lane.
     *
     * @param replaced the limit that the ceiling replaced. Docker can set its limit after our first ceiling, as the container
     *     starts or is updated, and systemd must then be told again
     */
    void open(SlotCgroup cgroup, @Nullable Limit replaced, Limit ceiling) {
        boolean replacedOurs =
                Objects.equals(ceilings.put(cgroup, ceiling), replaced) || Ceiling.OPEN_SCOPE.equals(replaced);
        boolean wasOpen = Ceiling.OPEN_SCOPE.equals(told.put(cgroup, Ceiling.OPEN_SCOPE));
        if (!wasOpen || !replacedOurs) restores.execute(() -> set(cgroup, Ceiling.OPEN_SCOPE));
    }

    /** Gives systemd the cgroup's final limit. Call on the restore lane. */
    void settle(SlotCgroup cgroup, Limit limit) {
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

    void keepOnly(List<RunState> runs) {
        if (told.isEmpty() && ceilings.isEmpty()) return;
        Set<SlotCgroup> kept = runs.stream().map(run -> run.run().cgroup()).collect(toSet());
        told.keySet().retainAll(kept);
        ceilings.keySet().retainAll(kept);
    }
}
