package org.slotwarden.daemon.enforce;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.enforce.EnforcementState;
import org.slotwarden.core.enforce.Input;
import org.slotwarden.core.enforce.Reading;
import org.slotwarden.core.enforce.RunState;
import org.slotwarden.core.enforce.TickPlan;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.Room;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.daemon.node.Signals;
import org.slotwarden.protocol.model.KernelLimits;

/** Takes the readings that one tick needs, and no more. Use only from the enforcement lane. */
final class CgroupPoller {
    private record Watch(Signals.@Nullable Probe probe, AtomicBoolean signalled) {}

    private final SampleSource source;
    private final Signals signals;
    private final Runnable wake;
    private final Map<String, Watch> watches = new HashMap<>();
    private final AtomicBoolean anySignalled = new AtomicBoolean();
    private long lastMillis;

    CgroupPoller(SampleSource source, Signals signals, Runnable wake) {
        this.source = source;
        this.signals = signals;
        this.wake = wake;
    }

    Input.Tick read(EnforcementState state, TickPlan plan, long nowMillis) {
        Room room = nowMillis >= plan.roomDueMillis() ? room() : null;
        boolean allInFull = plan.readAll();
        boolean all = room != null && state.isShort(room);
        boolean onlyDue = !anySignalled.getAndSet(false) && plan.idle();
        Map<String, Reading> readings = new HashMap<>();
        for (RunState run : state.runs()) {
            long poll = run.pollMillis();
            boolean due = poll > 0 && (all || nowMillis / poll != lastMillis / poll);
            // With no signal pending, an idle tick reads only the runs that are due.
            if (!due && onlyDue) continue;
            Watch watch = run.watched(state.context()) ? watch(run.run()) : null;
            boolean signalled = watch != null && watch.signalled().getAndSet(false) && run.heedsSignals();
            Reading reading = null;
            if (allInFull || signalled || run.stale()) reading = readInFull(run.run());
            else if (due)
                reading = watch == null
                                || watch.probe() == null
                                || run.needsReading(watch.probe().chargedBytes())
                        ? readInFull(run.run())
                        : run.reusableReading();
            if (reading != null) readings.put(run.run().id(), reading);
        }
        lastMillis = nowMillis;
        // Read the room last, so that it includes memory freed by a job that has just left.
        return new Input.Tick(allInFull ? room() : room, readings);
    }

    private Room room() {
        return requireNonNullElse(source.room(), Room.UNKNOWN);
    }

    /** A cgroup can be reused, so the figures are this run's only if its starter is still there afterwards. */
    private @Nullable Reading readInFull(Run run) {
        if (run.cgroup() == null || run.starter() == null) return null;
        KernelLimits limits = source.limits(run.cgroup());
        SlotMemory memory = source.memory(run.cgroup());
        return memory != null && source.alive(run.starter())
                ? new Reading(
                        memory, limits, source.hasShell(run.cgroup()), source.shellHasOtherLimit(run.cgroup(), limits))
                : null;
    }

    /** A new watch counts as signalled: HTCondor may have written its limit just before. */
    private Watch watch(Run run) {
        Watch watch = watches.get(run.id());
        if (watch != null) return watch;
        AtomicBoolean signalled = new AtomicBoolean(true);
        Signals.Probe probe;
        try {
            probe = signals.probe(requireNonNull(run.cgroup()), () -> {
                signalled.set(true);
                anySignalled.set(true);
                wake.run();
            });
        } catch (IOException e) {
            // The cgroup is gone, or we are out of file descriptors. The run is then read in full each time.
            probe = null;
        }
        watch = new Watch(probe, signalled);
        watches.put(run.id(), watch);
        return watch;
    }

    /** Closes the files of the runs that are no longer watched. */
    void keepOnly(EnforcementState state) {
        Set<String> gone = new HashSet<>(watches.keySet());
        for (RunState run : state.runs())
            if (run.watched(state.context())) gone.remove(run.run().id());
        for (String id : gone) {
            Signals.Probe probe = requireNonNull(watches.remove(id)).probe();
            if (probe != null) probe.close();
        }
    }
}
