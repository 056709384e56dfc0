package org.slotwarden.core.enforce;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.overcommit.Tolerance;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.policy.Mode;
import org.slotwarden.core.policy.Terms;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.Starter;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;

/**
 * All that enforcement knows of one run.
 *
 * @param saved the run's record, as last stored
 * @param stale whether the run is to be read at the next tick
 */
@RecordBuilder
public record RunState(
        Run run,
        RunLimit limit,
        Measurement measured,
        PageCheck pages,
        Parkability parkability,
        Phase phase,
        CeilingState ceiling,
        @Nullable SavedRun saved,
        boolean stale)
        implements RunStateBuilder.With {

    /** How often a run is read while it is being ended. */
    static final long ENDING_POLL_MILLIS = 40;

    /** How often a run that only waits for HTCondor is read. HTCondor needs the processor more than we do. */
    private static final long WAITING_POLL_MILLIS = 320;

    /** How often a growing run is read in the last few MiB below its limit. Divides the other periods, to share wake-ups. */
    private static final long NEARING_POLL_MILLIS = 2;

    static RunState of(Run run, Phase phase) {
        return new RunState(
                run,
                RunLimit.UNKNOWN,
                Measurement.NONE,
                PageCheck.NONE,
                Parkability.UNKNOWN,
                phase,
                CeilingState.UNTOUCHED,
                null,
                false);
    }

    @Override
    public RunState withStale(boolean next) {
        return next == stale
                ? this
                : new RunState(run, limit, measured, pages, parkability, phase, ceiling, saved, next);
    }

    /** Recomputes the run's terms, and measures the reading against them. */
    RunState judged(Reading reading, Input.Context context, long nowMillis) {
        KernelLimits theirs = siteLimits(reading);
        Terms terms = context.stopping() || !present()
                ? null
                : limit.under(
                        context.policy(), run, theirs.memory(), context.facts().cpus());
        return new RunState(
                run,
                new RunLimit(terms, limit.operatorLimitBytes(), limit.awaitsName()),
                measured.next(reading, run, terms, pages.count(), nowMillis),
                pages,
                parkability,
                phase,
                ceiling,
                saved,
                stale);
    }

    private KernelLimits siteLimits(Reading reading) {
        return ceiling instanceof CeilingState.Replaced ours ? ours.limits().original() : reading.limits();
    }

    /** The limits that the run's cgroup has without Slotwarden. */
    KernelLimits siteLimits() {
        return siteLimits(measured.reading());
    }

    /** Whether the kernel's OOM killer can be made to end the run so that HTCondor holds the job. */
    boolean killable(Input.Context context) {
        return context.mayOomKill() && CeilingRules.mayClamp(this);
    }

    /** How the run would be held for being over its limit. */
    private Route route(Input.Context context, Terms terms, long ownBytes) {
        HoldCode code = context.policy().policy().holdCode();
        if (!killable(context) || code == HoldCode.OWN || code == HoldCode.RETRY) return Route.STARTD;
        // When an interactive job's shell is killed, HTCondor takes that for a logout, and the job leaves the queue.
        if (measured.reading().hasShell()) return Route.STARTD;
        long resident = ownBytes
                - (terms.countsSwap() ? requireNonNullElse(measured.memory().swapBytes(), 0L) : 0);
        Limit site = requireNonNullElse(siteLimits().memory(), Limit.UNLIMITED);
        if (resident > site.bytes()) return Route.SITE_LIMIT;
        if (code == HoldCode.OUT_OF_MEMORY) return Route.KERNEL;
        // HTCondor's hold reason says that the job went over its slot's memory, so that must be true. Some versions
        // rerun an OOM-killed job that used under 90% of the slot's memory.
        Long given = run.provisionedBytes();
        return site.finite() && given != null && ownBytes > given && resident >= given * 0.9
                ? Route.KERNEL
                : Route.STARTD;
    }

    @Nullable
    Terms terms() {
        return limit.terms();
    }

    boolean enforced() {
        return limit.terms() != null && limit.terms().mode() != Mode.OBSERVE;
    }

    boolean present() {
        Phase soon = phase instanceof Phase.Thawing thawing ? thawing.next() : phase;
        return !(soon instanceof Phase.Left || soon instanceof Phase.Recalled);
    }

    /** Whether the run has a cgroup that holds its processes. */
    boolean contained() {
        return run.cgroup() != null && run.starter() != null;
    }

    /** Whether the run is judged on enforcement's own polls instead of samples. A new job is too, until its limit is known. */
    public boolean watched(Input.Context context) {
        return contained() && present() && (enforced() || (terms() == null && context.enforcing()));
    }

    /** The run's confirmed hold or requeue, or null. */
    Phase.@Nullable Ending ending() {
        return phase instanceof Phase.Killing killing
                ? killing.ending()
                : phase instanceof Phase.Ending ending ? ending : null;
    }

    boolean beingEnded() {
        return phase instanceof Phase.Confirming || ending() != null;
    }

    /** Also true for an ending or a parking that an earlier agent began. */
    boolean frozenOnPurpose() {
        return beingEnded()
                || phase instanceof Phase.Frozen
                || parked()
                || (phase instanceof Phase.Recalled
                        && (requireNonNull(saved).ending() != null || saved.parked() != null));
    }

    boolean parked() {
        return phase instanceof Phase.Parked;
    }

    boolean paused() {
        return parked() && !pagedOut();
    }

    boolean pagedOut() {
        return phase instanceof Phase.Parked parked && parked.paged();
    }

    boolean paging() {
        return phase instanceof Phase.Parked parked && parked.stage() == Phase.Parked.Stage.PAGING;
    }

    /** Whether no write to the run's limits is under way on another lane. */
    boolean ceilingAtRest() {
        return !(ceiling instanceof CeilingState.Clamped
                || (ceiling instanceof CeilingState.Restoring restoring && restoring.underWay())
                || (ceiling instanceof CeilingState.Paging paging && paging.result() == null));
    }

    /**
     * The tolerance from the job's ad, lowered by what has been observed. On eviction, HTCondor holds a job that has ever lost a
     * process to the OOM killer.
     */
    Tolerance tolerance() {
        Tolerance byAd = requireNonNullElse(parkability.tolerance(), Tolerance.NONE);
        if (!contained() || run.estimate() != null) return Tolerance.NONE;
        Tolerance seen = requireNonNullElse(run.status().oomKills(), 0L) > 0 ? byAd.atMost(Tolerance.PARKING) : byAd;
        boolean pinned = residentBytes() - pageableBytes() > requireNonNullElse(run.provisionedBytes(), 0L) / 2;
        return seen == Tolerance.PARKING && pinned ? Tolerance.NONE : seen;
    }

    private SlotMemory memory() {
        return run.estimate() == null ? measured.memory() : run.shownMemory();
    }

    /** The run's own memory, including swap; null if unknown. */
    @Nullable
    Long usedBytes() {
        return memory().judgedBytes(true);
    }

    long swappedBytes() {
        return Math.max(0, requireNonNullElse(memory().swapBytes(), 0L) - memory().overcountedBytes());
    }

    long residentBytes() {
        return Math.max(0, requireNonNullElse(usedBytes(), 0L) - swappedBytes());
    }

    long pageableBytes() {
        return Math.max(0, residentBytes() - memory().lockedBytes() - memory().extraKernelBytes());
    }

    int cores() {
        return run.job() == null ? 1 : run.job().cpus();
    }

    long ageMillis(Input.Context context, Now now) {
        Starter starter = run.starter();
        Long startSeconds = run.job() == null ? null : run.job().startSeconds();
        long startMillis = starter != null
                ? context.facts().bootMillis() + starter.startTicks() * 10
                : requireNonNullElse(startSeconds, 0L) * 1000;
        return Math.max(0, now.epochMillis() - startMillis);
    }

    boolean sharesCgroupWith(RunState other) {
        return run.cgroup() != null && run.cgroup().equals(other.run.cgroup());
    }

    /** Checks the cgroup's memory against the limit; null if either is unknown. */
    @Nullable
    LimitCheck check(Input.Context context, Now now) {
        Terms terms = terms();
        if (terms == null || measured.ownBytes() == null) return null;

        return new LimitCheck(
                run.id(),
                terms,
                measured.ownBytes(),
                measured.over() ? now.steadyMillis() - measured.overSinceMillis() : 0,
                ageMillis(context, now) / 1000 * cores(),
                tolerance() == Tolerance.REQUEUE,
                route(context, terms, measured.ownBytes()));
    }

    /** Checks the per-process estimate against the limit; null unless the estimate has apportioned shared pages. */
    @Nullable
    LimitCheck checkByProcesses() {
        Terms terms = terms();
        Long own = terms == null ? null : Measurement.byProcesses(run, terms);
        if (terms == null || own == null) return null;
        long since = measured.processesOverSinceMillis();
        return new LimitCheck(
                run.id(),
                terms,
                own,
                since < 0 ? 0 : requireNonNull(run.estimate()).readMillis() - since,
                0,
                false,
                Route.STARTD);
    }

    /** False if the cgroup is over the limit too, since the run can then be frozen and measured again. */
    boolean overByProcessesAlone() {
        return measured.processesOverSinceMillis() >= 0 && !measured.over();
    }

    @Nullable
    LimitCheck worstCheck(Input.Context context, Now now) {
        return overByProcessesAlone() || !contained() ? checkByProcesses() : check(context, now);
    }

    /** Whether the run is seen to be frozen, and is only waiting: to be named or ended by the startd, or for room. */
    boolean frozenAndWaiting() {
        return run.status().frozen()
                && ((phase instanceof Phase.Ending ending && ending.vacating() == null)
                        || (phase instanceof Phase.Confirming && !named())
                        || parked());
    }

    /** Whether the startd has reported enough about the job for the run to be ended. */
    boolean named() {
        return run.job() != null && run.job().provisionedBytes() != null;
    }

    /** Whether the run was over its limit when frozen. The verdict holds even after the starter thaws the job to kill it. */
    private boolean confirmedOver() {
        return phase instanceof Phase.Ending ending && ending.saved().overByItsCgroup();
    }

    /** How often the run must be polled; zero if samples are enough. */
    public long pollMillis() {
        if (frozenAndWaiting() || confirmedOver() || parked()) return WAITING_POLL_MILLIS;
        if (beingEnded()) return contained() ? ENDING_POLL_MILLIS : 0;
        if (!(ceiling instanceof CeilingState.Following following)) return 0;
        return measured.nearingLimit() ? NEARING_POLL_MILLIS : following.pollMillis();
    }

    /**
     * Whether a memory event from the kernel should trigger a reading. A job being paged out raises events constantly. A failed
     * write to a limit raises one too, which would only trigger the next failed write.
     */
    public boolean heedsSignals() {
        if (ceiling instanceof CeilingState.Paging || paging()) return false;
        return !(ceiling instanceof CeilingState.Following following) || following.problem() == null;
    }

    /** Whether the run needs a full reading, given the cgroup's charge. A negative charge means that reading it failed. */
    public boolean needsReading(long chargedBytes) {
        Terms terms = terms();
        if (chargedBytes < 0
                || beingEnded()
                || parked()
                || terms == null
                || !(ceiling instanceof CeilingState.Following following)) return true;
        KernelLimits written = following.limits().written();
        return written == null
                || following.problem() != null
                || measured.nearingLimit()
                || measured.chargeHasMoved(chargedBytes, written.memory(), terms);
    }

    /**
     * The last reading, to reuse while the charge is unchanged; null if neither time nor the node's room could change the verdict.
     */
    public @Nullable Reading reusableReading() {
        Terms terms = requireNonNull(terms());
        KernelLimits written = ((CeilingState.Replaced) ceiling).limits().written();
        boolean calm = terms.holdsAtOnce() && !measured.over() && !measured.inDoubt();
        return calm || written == null ? null : measured.reading().with(written);
    }

    @Nullable
    String jobKey() {
        return run.jobKey() != null || saved == null ? run.jobKey() : saved.jobKey();
    }

    /** The record that the run should have now; null if none is needed. */
    @Nullable
    SavedRun toSave() {
        KernelLimits original =
                ceiling instanceof CeilingState.Replaced ours ? ours.limits().original() : null;
        Phase.Ending ending = ending();
        boolean frozen = phase instanceof Phase.Frozen;
        if (original == null && limit.operatorLimitBytes() == null && ending == null && !frozen && !parked())
            return null;
        return new SavedRun(
                SavedRun.FORMAT,
                original,
                limit.operatorLimitBytes(),
                run.inheritedBytes(),
                jobKey(),
                run.slot(),
                run.cgroup(),
                run.job(),
                ending == null ? null : ending.saved(),
                frozen ? true : null,
                parked() ? true : null);
    }
}
