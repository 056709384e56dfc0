package org.slotwarden.core.enforce;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.Room;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;

/**
 * All that enforcement knows of the node.
 *
 * @param freedByMillis when the memory of a job that has just ended is expected to be free
 * @param shortSinceMillis since when overcommit has had the node short of memory; negative if it has not
 * @param capped whether an hourly cap kept a run from being ended
 * @param callOffs how many requests to the startd have been withdrawn from jobs that keep running
 * @param requested the latest requests for the startd; null before the first tick
 */
public record EnforcementState(
        Input.Context context,
        List<RunState> runs,
        NodeRoom room,
        EndingBudget budget,
        long freedByMillis,
        Admission admission,
        long shortSinceMillis,
        boolean capped,
        long callOffs,
        Effect.@Nullable RequestEnds requested) {

    /** Both periods are MIN_POLL_MILLIS times a power of two, like the runs' polls, so that they share wake-ups. */
    private static final long RETRY_MILLIS = 160;

    private static final long LONGEST_MILLIS = 2560;

    /**
     * @param saved an earlier agent's records, by run id
     * @param events the journal's holds and requeues
     */
    public static EnforcementState recall(
            Input.Context context, Map<String, SavedRun> saved, Stream<Event> events, Now now) {
        List<EndingBudget.Spent> begun = new ArrayList<>();
        Set<String> audited = new HashSet<>();
        events.forEach(event -> {
            Finding finding = event.finding();

            if (event.actor() == null && EndingBudget.Account.of(finding) != EndingBudget.Account.NONE)
                begun.add(new EndingBudget.Spent(
                        event.atMillis(),
                        EndingBudget.Account.of(finding),
                        finding.is(FindingKind.ACTION_HOLD) ? finding.owner() : null));
            SavedRun run = finding.runId() == null ? null : saved.get(finding.runId());
            if (run != null
                    && run.ending() != null
                    && event.atMillis() >= run.ending().sinceEpochMillis()) audited.add(finding.runId());
        });
        List<RunState> runs = new ArrayList<>();
        saved.forEach((id, run) -> runs.add(SampleRules.recalled(id, run, audited.contains(id))));
        // If the clock was set back, some endings lie in the future. Measure their age from the latest ending.
        long latest = begun.stream().mapToLong(EndingBudget.Spent::atMillis).reduce(now.epochMillis(), Math::max);
        EndingBudget budget = new EndingBudget(begun.stream()
                .map(ending -> {
                    long ageMillis =
                            (ending.atMillis() > now.epochMillis() ? latest : now.epochMillis()) - ending.atMillis();
                    return new EndingBudget.Spent(now.steadyMillis() - ageMillis, ending.account(), ending.owner());
                })
                .toList());
        return new EnforcementState(context, runs, NodeRoom.UNREAD, budget, 0, Admission.UNKNOWN, -1, false, 0, null);
    }

    public Set<SlotCgroup> frozenOnPurpose() {
        Set<SlotCgroup> cgroups = new HashSet<>();
        for (RunState run : runs)
            if (run.frozenOnPurpose() && run.run().cgroup() != null)
                cgroups.add(run.run().cgroup());
        return cgroups;
    }

    /** The jobs that must not grow while no agent runs: all of an overcommitted node's, except those that are being ended. */
    public Set<SlotCgroup> toPauseAtExit() {
        if (context.stopping() || !Claims.of(runs, context.gate(), false).overcommitted()) return Set.of();
        Set<SlotCgroup> cgroups = new HashSet<>();
        for (RunState run : runs)
            if (run.present() && run.contained() && run.ending() == null)
                cgroups.add(run.run().cgroup());
        return cgroups;
    }

    /** Whether this reading shows the node short of memory, in which case every watched run must be polled. */
    public boolean isShort(Room read) {
        return NodeRoom.of(read, context.policy().policy(), 0, 1).isShort();
    }

    /** What the ticks must do until the state next changes. */
    public TickPlan plan() {
        long poll = Long.MAX_VALUE;
        long due = Long.MAX_VALUE;
        boolean idle = !context.stopping();
        boolean ending = false;
        boolean requeueing = false;
        boolean allWaiting = !runs.isEmpty();
        for (RunState run : runs) {
            long own = run.stale() ? Ceiling.MIN_POLL_MILLIS : run.pollMillis();
            boolean retries = run.phase() instanceof Phase.Thawing || run.ceiling() instanceof CeilingState.Restoring;
            if (own > 0) poll = Math.min(poll, own);
            if (retries) poll = Math.min(poll, RETRY_MILLIS);
            if (run.phase() instanceof Phase.Frozen frozen) due = Math.min(due, frozen.untilMillis());
            idle &= run.phase() instanceof Phase.Running && !run.stale() && !retries;
            ending |= run.beingEnded() || run.parked();
            allWaiting &= run.frozenAndWaiting();
            requeueing |= run.phase() instanceof Phase.Confirming confirming
                    && !confirming.cause().holds();
        }
        return new TickPlan(
                Math.min(poll, context.stopping() ? RETRY_MILLIS : LONGEST_MILLIS),
                (context.enforcing() || context.gate() != null) && !allWaiting ? Math.min(due, room.dueMillis()) : due,
                ending ? 0 : room.dueMillis(),
                requeueing,
                idle);
    }

    /** Whether the agent is stopping and has nothing left to thaw or restore. */
    public boolean stopped() {
        return context.stopping()
                && runs.stream()
                        .allMatch(run -> (run.phase() instanceof Phase.Running || !run.present())
                                && (!(run.ceiling() instanceof CeilingState.Replaced ours) || ours.settled()));
    }
}
