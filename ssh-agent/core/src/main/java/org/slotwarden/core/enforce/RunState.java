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
 * @param saved its record, as it was last stored
 * @param stale whether it is to be read at the next tick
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

    /** The same for one that only waits for HTCondor, which needs the processor more than we do. */
    private static final long WAITING_POLL_MILLIS = 320;

    /** For the last few MiB of a growing run. It divides the other periods, so that they still share their wake-ups. */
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

    public RunState withStale(boolean next) {
        return next == stale
                ? this
                : new RunState(run, limit, measured, pages, parkability, phase, ceiling, saved, next);
    }

    /** Works out its terms, and how a reading stands against them. */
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

    /** The limits that its cgroup has without Slotwarden. */
    KernelLimits siteLimits() {
        return siteLimits(measured.reading());
    }

    /** Whether the kernel's OOM killer could end it, and leave it held. */
    boolean killable(Input.Context context) {
        return context.mayOomKill() && CeilingRules.mayClamp(this);
    }

    /** How it would be held for being over its limit. */
    private Route route(Input.Context context, Terms terms, long ownBytes) {
        HoldCode code = context.policy().policy().holdCode();
        if (!killable(context) || code == HoldCode.OWN || code == HoldCode.RETRY) return Route.STARTD;
        // When an interactive job's shell is killed, HTCondor takes that for a logout, and the job leaves the queue.
        if (measured.reading().hasShell() && code == HoldCode.AUTO) return Route.STARTD;
        long resident = ownBytes
                - (terms.countsSwap() ? requireNonNullElse(measured.memory().swapBytes(), 0L) : 0);
        Limit site = requireNonNullElse(siteLimits().memory(), Limit.UNLIMITED);
        if (resident > site.bytes()) return Route.SITE_LIMIT;
        if (code == HoldCode.OUT_OF_MEMORY) return Route.KERNEL;
        // HTCondor's text says that the job went over its slot's memory. Some versions run a victim again if it held
        // under 90% of that.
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

    /** Whether it has a cgroup that holds its processes. */
    boolean contained() {
        return run.cgroup() != null && run.starter() != null;
    }

    /** Whether it is judged on readings of our own, and not on samples. A new job is, until its limit is known. */
    public boolean watched(Input.Context context) {
        return contained() && present() && (enforced() || (terms() == null && context.enforcing()));
    }

    /** Its confirmed hold or requeue, or null. */
    Phase.@Nullable Ending ending() {
        return phase instanceof Phase.Killing killing
                ? killing.ending()
                : phase instanceof Phase.Ending ending ? ending : null;
    }

    boolean beingEnded() {
        return phase instanceof Phase.Confirming || ending() != null;
    }

    /** A hold that an earlier agent began counts. */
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

    /** Whether no write to its limits is under way on another lane. */
    boolean ceilingAtRest() {
        return !(ceiling instanceof CeilingState.Clamped
                || (ceiling instanceof CeilingState.Restoring restoring && restoring.underWay())
                || (ceiling instanceof CeilingState.Paging paging && paging.result() == null));
    }

    /** By its ad, and by what has been seen of it. HTCondor takes an evicted job that has ever lost a process to the OOM killer for one to hold. */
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

    /** Its own memory, with its swap; null if unknown. */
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

    /** How it stands by its cgroup; null if that cannot be told. */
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

    /** How it stands by its processes; null unless they have been looked into. */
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

    /** Its cgroup has the last word where that shows it over too: then it can be frozen and measured again. */
    boolean overByProcessesAlone() {
        return measured.processesOverSinceMillis() >= 0 && !measured.over();
    }

    @Nullable
    LimitCheck worstCheck(Input.Context context, Now now) {
        return overByProcessesAlone() || !contained() ? checkByProcesses() : check(context, now);
    }

    /** Whether it is seen to be frozen, until the startd has named it, has ended it or has made room. */
    boolean still() {
        return run.status().frozen()
                && ((phase instanceof Phase.Ending ending && ending.vacating() == null)
                        || (phase instanceof Phase.Confirming && !named())
                        || parked());
    }

    /** Whether the startd has said enough of its job for it to be ended. */
    boolean named() {
        return run.job() != null && run.job().provisionedBytes() != null;
    }

    /** Whether it was over its limit when frozen. That stands when its starter thaws it to end it. */
    private boolean confirmedOver() {
        return phase instanceof Phase.Ending ending && ending.saved().overByItsCgroup();
    }

    /** How often it must be looked at; zero if samples will do. */
    public long pollMillis() {
        if (still() || confirmedOver() || parked()) return WAITING_POLL_MILLIS;
        if (beingEnded()) return contained() ? ENDING_POLL_MILLIS : 0;
        if (!(ceiling instanceof CeilingState.Following following)) return 0;
        return measured.nearingLimit() ? NEARING_POLL_MILLIS : following.pollMillis();
    }

    /** A job that is being paged out signals all the time. A failed write to a limit signals too, and would only bring on the next. */
    public boolean heedsSignals() {
        if (ceiling instanceof CeilingState.Paging || paging()) return false;
        return !(ceiling instanceof CeilingState.Following following) || following.problem() == null;
    }

    /** Whether a look at its charge, which is negative if that failed, will not do. */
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

    /** Its last reading, to stand for a new one, if time or the node's room could change what follows from it. */
    public @Nullable Reading unmoved() {
        Terms terms = requireNonNull(terms());
        KernelLimits written = ((CeilingState.Replaced) ceiling).limits().written();
        boolean calm = terms.holdsAtOnce() && !measured.over() && !measured.inDoubt();
        return calm || written == null ? null : measured.reading().with(written);
    }

    @Nullable
    String jobKey() {
        return run.jobKey() != null || saved == null ? run.jobKey() : saved.jobKey();
    }

    /** What its record should be now; null if it needs none. */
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
