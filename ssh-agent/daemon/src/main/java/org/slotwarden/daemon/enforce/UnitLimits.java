package org.slotwarden.daemon.enforce;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slotwarden.core.enforce.Ceiling;
import org.slotwarden.core.enforce.RunState;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.daemon.act.Actuator;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.text.Causes;

/**
 * Keeps systemd from writing Docker's limit over a job's ceiling, which any daemon-reload would do. Calls to systemd run on the
 * restore lane, so that a job's limits reach systemd in order.
 */
final class UnitLimits {
    private final Actuator actuator;
    private final Lane restores;
    private final Map<SlotCgroup, Limit> told = new ConcurrentHashMap<>();

    UnitLimits(Actuator actuator, Lane restores) {
        this.actuator = actuator;
        this.restores = restores;
    }

    /** Lifts systemd's limit on a cgroup whose ceiling may change from now on. Call on the enforcement lane. */
    void open(SlotCgroup cgroup) {
        if (cgroup.container() == null || Ceiling.OPEN_SCOPE.equals(told.put(cgroup, Ceiling.OPEN_SCOPE))) return;
        restores.execute(() -> set(cgroup, Ceiling.OPEN_SCOPE));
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
        if (!told.isEmpty())
            told.keySet().retainAll(runs.stream().map(run -> run.run().cgroup()).collect(toSet()));
    }
}
