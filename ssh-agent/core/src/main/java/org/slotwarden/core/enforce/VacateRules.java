package org.slotwarden.core.enforce;

import org.slotwarden.protocol.model.FindingKind;

/**
 * A job that is requeued gets the soft kill and the file transfer of any eviction. It stays frozen until the startd has sent the
 * signal, and then runs for as long as the node can bear that.
 */
final class VacateRules {
    /** HTCondor's usual MachineMaxVacateTime, and a minute. */
    private static final long VACATE_MILLIS = 660_000;

    private VacateRules() {}

    static boolean awaitsSignal(RunState run) {
        return run.phase() instanceof Phase.Ending ending
                && ending.saved().request().holdReason() == null
                && ending.vacating() == null;
    }

    static RunState signalled(Step step, RunState run) {
        if (!awaitsSignal(run)) return run;
        step.emit(new Effect.Thaw(run.run()));
        long floorBytes =
                Math.min(step.room.reserveBytes() / 4, step.room.room().availableBytes() / 2);
        return run.withPhase(new Phase.Ending(
                ((Phase.Ending) run.phase()).saved(),
                step.millis() + VACATE_MILLIS,
                null,
                new Phase.Ending.Vacating(true, floorBytes)));
    }

    /** A job that ignores the signal and grows must not take the node's last memory. */
    static RunState advance(Step step, RunState run, Phase.Ending ending, Phase.Ending.Vacating vacating) {
        if (!vacating.thawed() || step.room.room().availableBytes() >= vacating.floorBytes()) return run;
        step.emit(new Effect.Freeze(run.run(), 0, null));
        step.record(
                run,
                FindingKind.ACTION_FREEZE,
                "Froze " + run.run().name()
                        + " again, for a hard kill: the node is running out of memory while it exits.",
                null);
        return forHardKill(step, run, ending);
    }

    /** The job is frozen for this, so the startd gets only the time that it has for a hold. */
    static RunState forHardKill(Step step, RunState run, Phase.Ending ending) {
        long deadlineMillis = Math.min(ending.deadlineMillis(), step.millis() + EndingRules.timeoutMillis(step));
        return run.withPhase(
                new Phase.Ending(ending.saved(), deadlineMillis, null, new Phase.Ending.Vacating(false, 0)));
    }
}
