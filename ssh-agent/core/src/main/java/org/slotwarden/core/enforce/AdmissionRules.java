package org.slotwarden.core.enforce;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.slotwarden.core.overcommit.AdmissionGate;
import org.slotwarden.core.overcommit.Allowance;
import org.slotwarden.core.overcommit.ClaimCheck;
import org.slotwarden.core.overcommit.Demand;
import org.slotwarden.core.overcommit.JobUse;
import org.slotwarden.core.overcommit.Tolerance;
import org.slotwarden.core.policy.Mode;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.sample.Job;
import org.slotwarden.core.sample.Room;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.OvercommitTotals;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Sizes;

/** Works out with each sample how much the startd may let jobs claim. */
final class AdmissionRules {
    /** An allowance rises in steps of at least 1/STEPS of the memory that the node hands out without overcommit. */
    private static final int STEPS = 64;

    private AdmissionRules() {}

    static void sampled(Step step, boolean answered) {
        AdmissionGate gate = step.context.gate();
        Admission before = step.admission;
        if (gate == null || !answered) {
            Allowance base = gate == null ? null : Allowance.base(gate.baseBytes(), false);
            step.admission = new Admission(
                    base,
                    0,
                    Demand.UNKNOWN,
                    ClaimCheck.from(step.millis()),
                    answered ? step.millis() : -1,
                    before.totals());
            return;
        }
        List<JobUse> jobs = new ArrayList<>();
        long parkedJobs = 0;
        long workingBytes = 0;
        for (RunState run : step.runs) {
            Long request = run.present() ? run.run().provisionedBytes() : null;
            // Skip a job that the startd has yet to name: the startd counts that job's claim itself.
            if (request == null) continue;
            jobs.add(new JobUse(
                    request, requireNonNullElse(run.usedBytes(), request), run.ageMillis(step.context, step.now)));
            if (run.phase() instanceof Phase.Parked) parkedJobs++;
            else workingBytes += request;
        }
        long since = before.sampledMillis() < 0 ? step.millis() : before.sampledMillis();
        Demand demand = before.demand().next(jobs, step.millis() - since);
        Allowance allowance = allowance(step, gate, demand, parkedJobs > 0);
        if (before.allowance() != null) allowance = allowance.after(before.allowance(), gate.baseBytes() / STEPS);
        long seconds = step.millis() / 1000 - since / 1000;
        step.admission = new Admission(
                allowance,
                demand.claimedBytes(),
                demand,
                gate.listens() && before.sampledMillis() >= 0
                        ? before.check()
                                .next(
                                        demand.claimedBytes(),
                                        Math.max(allowance.requeueBytes(), allowance.parkingBytes()),
                                        step.millis())
                        : ClaimCheck.from(step.millis()),
                step.millis(),
                before.totals()
                        .plus(new OvercommitTotals(
                                Math.max(0, workingBytes - gate.baseBytes()) / MIB * seconds,
                                parkedJobs * seconds,
                                0)));
    }

    private static Allowance allowance(Step step, AdmissionGate gate, Demand demand, boolean anyParked) {
        Policy policy = step.policy();
        long base = gate.baseBytes();
        boolean open = gate.listens()
                && !step.context.stopping()
                && policy.overcommits()
                && policy.rule().mode() != Mode.OBSERVE;
        if (!open || anyParked || step.room.isShort() || step.room.room().equals(Room.UNKNOWN))
            return Allowance.base(base, !anyParked && demand.claimedBytes() <= base);
        Map<Tolerance, Long> claims = new EnumMap<>(Tolerance.class);
        boolean requeues = policy.allowRequeues() && step.context.routeProblem() == null;
        long residentBytes = 0;
        long swapBytes = step.room.room().parkingBytes();
        for (RunState run : step.runs) {
            Long request = run.present() ? run.run().provisionedBytes() : null;
            if (request == null) continue;
            residentBytes += run.residentBytes();
            // Memory that a job uses beyond its request reduces the swap that is left for parking.
            swapBytes += run.swappedBytes() - Math.max(0, requireNonNullElse(run.usedBytes(), 0L) - request);
            if (run.parkability().tolerance() != null || !run.contained())
                claims.merge(
                        run.tolerance().atMost(requeues ? Tolerance.REQUEUE : Tolerance.PARKING), request, Long::sum);
        }
        return Allowance.of(
                new Allowance.Node(
                        base,
                        residentBytes + step.room.spareBytes(),
                        Math.max(0, swapBytes),
                        Math.round(base * policy.safeOvercommit()),
                        requeues),
                demand,
                claims);
    }

    /** Queries the startd while a job's tolerance is needed but unread, or a requeued job awaits its soft kill. */
    static void askAboutJobs(Step step) {
        boolean mayNeedRoom = step.context.gate() != null
                || (step.context.enforcing() && step.policy().requeueWhenShort());
        for (RunState run : step.runs) {
            boolean unread = mayNeedRoom
                    && run.present()
                    && run.named()
                    && run.parkability().tolerance() == null;
            if (unread || EndingPhase.awaitsSignal(run)) {
                step.emit(new Effect.ReadJobs());
                return;
            }
        }
    }

    static RunState jobsRead(Step step, RunState run, Input.JobsRead read) {
        Job job = run.run().job();
        Tolerance tolerance =
                job == null || job.globalId() == null ? null : read.tolerances().get(job.globalId());
        RunState next =
                tolerance == null ? run : run.withParkability(run.parkability().withTolerance(tolerance));
        return job != null && job.globalId() != null && read.vacating().contains(job.globalId())
                ? EndingPhase.signalled(step, next)
                : next;
    }

    /**
     * A stopped agent cannot make room, so this lets the kernel swap jobs out instead of killing them, and records an event that
     * states the remaining risk.
     */
    static void stopping(Step step) {
        long extraBytes = step.claims().extraBytes();
        if (extraBytes <= 0) return;
        long swapBytes = step.before().room().room().freeSwapBytes();
        for (RunState run : step.runs) if (run.present()) swapBytes += run.swappedBytes();
        if (swapBytes > 0) step.runs.replaceAll(run -> CeilingRules.withSwapOpen(step, run));
        boolean safe = swapBytes >= extraBytes;
        step.emit(new Effect.Audit(
                FindingKind.ACTION_UNPROTECTED.of(
                        safe ? Severity.ADVICE : Severity.WARNING,
                        "The agent is stopping while jobs claim " + Sizes.mib(extraBytes)
                                + " more than the node hands out. "
                                + (safe
                                        ? "They may now use swap, which has room for that, so none need be killed."
                                        : (swapBytes > 0
                                                        ? "They may now use swap, but that has room for only "
                                                                + Sizes.mib(swapBytes) + ". "
                                                        : "")
                                                + "If they grow to their requests, the kernel will kill some."),
                        safe ? null : "Start the agent again, or leave it running until these jobs have ended."),
                null));
    }
}
