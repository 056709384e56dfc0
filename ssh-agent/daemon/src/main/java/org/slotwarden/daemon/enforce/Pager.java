package org.slotwarden.daemon.enforce;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.enforce.Effect;
import org.slotwarden.core.enforce.Input;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.daemon.act.Actuator;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;

/** Pages one frozen job out in steps, so that the kernel can write each step before the next and the work can be cancelled. */
final class Pager {
    private static final long STEP_BYTES = 64 * MIB;
    private static final long PAUSE_MILLIS = 20;
    /** Stop after this long and let enforcement decide again, since the node's state may have changed. */
    private static final long LONGEST_MILLIS = 3000;

    private final SampleSource source;
    private final Actuator actuator;
    private final Scheduler clock;
    private final Lane lane;
    private final Effect.Park park;
    private final SlotCgroup cgroup;
    private final BooleanSupplier wanted;
    private final Consumer<Input> done;
    private long untilMillis;
    private long firstChargeBytes;
    private long goalBytes;

    /** @param wanted checked before each step */
    Pager(
            SampleSource source,
            Actuator actuator,
            Scheduler clock,
            Lane lane,
            Effect.Park park,
            BooleanSupplier wanted,
            Consumer<Input> done) {
        this.source = source;
        this.actuator = actuator;
        this.clock = clock;
        this.lane = lane;
        this.park = park;
        this.wanted = wanted;
        this.done = done;
        cgroup = requireNonNull(park.run().cgroup());
    }

    /** Call on the lane that was passed to the constructor. */
    void start() {
        SlotMemory memory = requireNonNullElse(source.memory(cgroup), SlotMemory.UNKNOWN);
        untilMillis = clock.steadyMillis() + LONGEST_MILLIS;
        firstChargeBytes = requireNonNullElse(memory.chargedBytes(), 0L);
        goalBytes = requireNonNullElse(memory.usedBytes(), 0L) - park.bytes();
        step();
    }

    private void step() {
        SlotMemory memory = source.memory(cgroup);
        if (memory == null || !wanted.getAsBoolean()) {
            finish(memory == null ? Input.Result.GONE : Input.Result.SKIPPED, null);
            return;
        }
        long leftBytes = requireNonNullElse(memory.usedBytes(), 0L) - goalBytes;
        if (leftBytes <= 0 || clock.steadyMillis() >= untilMillis) {
            // The kernel reclaims a job's cache first, which also counts as progress.
            boolean moved = leftBytes <= 0 || requireNonNullElse(memory.chargedBytes(), 0L) <= firstChargeBytes - MIB;
            finish(moved ? Input.Result.DONE : Input.Result.FAILED, moved ? null : "the kernel moved nothing to swap");
            return;
        }
        try {
            actuator.swapOut(cgroup, Math.min(STEP_BYTES, leftBytes + MIB));
        } catch (IOException e) {
            // The kernel freed less than was asked. The next step sees what it did free.
        } finally {
            lane.after(PAUSE_MILLIS, this::step);
        }
    }

    private void finish(Input.Result result, @Nullable String problem) {
        done.accept(new Input.Outcome(park, result, problem));
    }
}
