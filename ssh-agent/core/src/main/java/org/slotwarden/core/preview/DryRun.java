package org.slotwarden.core.preview;

import static java.util.Objects.requireNonNull;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slotwarden.core.enforce.Decider;
import org.slotwarden.core.enforce.Decision;
import org.slotwarden.core.enforce.EndingBudget;
import org.slotwarden.core.enforce.LimitCheck;
import org.slotwarden.core.enforce.Route;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.policy.Mode;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.Terms;
import org.slotwarden.core.sample.Job;
import org.slotwarden.protocol.model.Frame;
import org.slotwarden.protocol.model.RunRecord;

/** Replays recorded frames through the {@link Decider}, as if one policy had applied to every job. */
final class DryRun {

    private final Policy policy;
    private final long totalBytes;
    private final boolean jobsSwap;
    private final Map<String, Long> overSinceMillis = new HashMap<>();
    private EndingBudget budget = EndingBudget.UNSPENT;
    private final Set<String> held = new HashSet<>();

    /** @param jobsSwap whether the site lets jobs swap */
    DryRun(Policy policy, long totalBytes, boolean jobsSwap) {
        this.jobsSwap = jobsSwap;
        this.policy = policy;
        this.totalBytes = totalBytes;
    }

    Terms terms(RunRecord run) {
        Job job = new Job(
                run.slot(),
                requireNonNull(run.jobId()),
                null,
                run.owner(),
                run.accountingGroup(),
                null,
                run.provisionedBytes(),
                run.cpus());
        return policy.termsFor(job, requireNonNull(run.provisionedBytes()), run.siteLimit(), run.cpus());
    }

    boolean couldHold(RunRecord run) {
        Terms terms = terms(run);
        return terms.mode() != Mode.OBSERVE && !pagesOut(terms) && requireNonNull(run.peakBytes()) > terms.limitBytes();
    }

    private boolean pagesOut(Terms terms) {
        return jobsSwap && !terms.countsSwap();
    }

    boolean held(RunRecord run) {
        return held.contains(run.runId());
    }

    /** A job that crosses its limit is ended within moments, so its record's peak may be in no frame. */
    boolean heldAtItsEnd(RunRecord run) {
        return couldHold(run) && terms(run).holdsAtOnce();
    }

    /** @param runs by run id, the runs to judge; a frame's other runs are ignored */
    void step(Frame frame, Map<String, RunRecord> runs) {
        long now = frame.atMillis();
        List<LimitCheck> checks = new ArrayList<>();
        long freedBytes = 0;
        for (Map.Entry<String, List<Integer>> entry : frame.runs().entrySet()) {
            RunRecord run = runs.get(entry.getKey());
            if (run == null || entry.getValue().size() < Figures.COUNT) continue;
            Figures figures = Figures.of(entry.getValue());
            // A coarse frame also has the runs that ended since the one before.
            boolean present = run.end() == null || run.lastSeenMillis() >= now;
            if (held(run)) freedBytes += present ? figures.usedBytes() : 0;
            else checks.add(limitCheck(run, figures, present, now));
        }

        boolean shortOfMemory = frame.availableMiB() != null
                && frame.availableMiB() * MIB + freedBytes < policy.reserveBytes(totalBytes);
        Decider.NodeState node = new Decider.NodeState(
                shortOfMemory,
                false,
                budget.left(EndingBudget.Account.OVERRUN, policy, now),
                budget.left(EndingBudget.Account.RELIEF, policy, now),
                true);
        for (Decision decision : Decider.decide(checks, node, policy).decisions()) {
            if (!decision.cause().holds()) continue;
            held.add(decision.runId());
            RunRecord run = requireNonNull(runs.get(decision.runId()));
            budget = budget.plus(
                    new EndingBudget.Spent(now, EndingBudget.Account.of(decision.cause(), route(run)), run.owner()));
        }
    }

    /** If any breach means a hold, use the frame's peak. The length of a breach can be measured only from frame to frame. */
    private LimitCheck limitCheck(RunRecord run, Figures figures, boolean present, long now) {
        Terms terms = terms(run);
        long swapBytes = terms.countsSwap() ? figures.swapBytes() : 0;
        boolean byPeak = terms.holdsAtOnce() && (terms.countsSwap() || figures.swapBytes() == 0);
        long bytes = byPeak ? figures.peakBytes() : Math.min(figures.peakBytes(), figures.usedBytes() + swapBytes);
        // Frames are rounded to a MiB, which can hide a breach or make one. The record's peak is exact.
        if (bytes + MIB / 2 >= requireNonNull(run.peakBytes())) bytes = run.peakBytes();
        if ((!present && terms.mode() == Mode.SOFT) || pagesOut(terms)) bytes = 0;
        if (bytes > terms.limitBytes()) overSinceMillis.putIfAbsent(run.runId(), now);
        else overSinceMillis.remove(run.runId());
        long until = present ? now : run.lastSeenMillis();
        return new LimitCheck(
                run.runId(),
                terms,
                bytes,
                Math.max(0, until - overSinceMillis.getOrDefault(run.runId(), now)),
                0,
                false,
                route(run));
    }

    private Route route(RunRecord run) {
        boolean byKernel = policy.holdCode() == HoldCode.AUTO || policy.holdCode() == HoldCode.OUT_OF_MEMORY;
        return byKernel
                        && run.siteLimit() != null
                        && terms(run).limitBytes() >= run.siteLimit().bytes()
                ? Route.SITE_LIMIT
                : Route.STARTD;
    }

    /** An unknown figure counts as zero. */
    private record Figures(long usedBytes, long swapBytes, long peakBytes) {
        static final int COUNT = 5;

        static Figures of(List<Integer> mib) {
            long[] bytes =
                    mib.stream().mapToLong(figure -> Math.max(0, figure) * MIB).toArray();
            return new Figures(bytes[0] + bytes[1], bytes[2], bytes[4]);
        }
    }
}
