package org.slotwarden.core.preview;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.Mode;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.protocol.model.Frame;
import org.slotwarden.protocol.model.Replay;
import org.slotwarden.protocol.model.RunRecord;

/** Compares two policies over a node's history. Pass in every run first, and then the frames in order. */
public final class Replayer {
    private static final int MAX_RUNS = 5000;
    private static final int MAX_LISTED = 100;

    private final DryRun before;
    private final DryRun after;
    private final long periodMillis;
    private final @Nullable OvercommitReplay overcommit;
    private final Map<String, RunRecord> suspects = new LinkedHashMap<>();
    private int runs;
    private boolean partial;
    private long coveredMillis;
    private @Nullable Long lastMillis;

    /** @param overcommit null to skip the estimate of safe overcommit */
    public Replayer(
            Policy before,
            Policy after,
            long totalBytes,
            boolean jobsSwap,
            long periodMillis,
            @Nullable OvercommitReplay overcommit) {
        this.overcommit = overcommit;
        this.before = new DryRun(before, totalBytes, jobsSwap);
        this.after = new DryRun(after, totalBytes, jobsSwap);
        this.periodMillis = periodMillis;
    }

    /** Keeps only runs that were held for memory, or that either policy could hold. */
    public void run(RunRecord run) {
        if (run.jobId() == null || run.provisionedBytes() == null || run.peakBytes() == null) return;
        runs++;
        if (overcommit != null) overcommit.run(run);
        if (!wasHeld(run) && !before.couldHold(run) && !after.couldHold(run)) return;
        if (suspects.size() < MAX_RUNS) suspects.put(run.runId(), run);
        else partial = true;
    }

    /** Whether the run was held for its memory use, rather than by an operator. */
    private static boolean wasHeld(RunRecord run) {
        return "held".equals(run.end())
                && run.limitBytes() != null
                && requireNonNull(run.peakBytes()) > run.limitBytes();
    }

    /** @param spacingMillis how far apart frames are while the agent runs; a longer gap has no history */
    public void frame(Frame frame, long spacingMillis) {
        long millis = lastMillis != null && frame.atMillis() - lastMillis <= spacingMillis
                ? frame.atMillis() - lastMillis
                : 0;
        coveredMillis += millis;
        if (overcommit != null) overcommit.frame(frame, millis);
        lastMillis = frame.atMillis();
        before.step(frame, suspects);
        after.step(frame, suspects);
    }

    public Replay result() {
        List<Replay.Verdict> verdicts = new ArrayList<>();
        Map<String, Replay.Owner> owners = new TreeMap<>();
        for (RunRecord run : suspects.values()) {
            boolean old = wasHeld(run) || before.held(run);
            boolean held = after.held(run) || (wasHeld(run) && after.heldAtItsEnd(run));
            // A held job that is over the new limit too was cut short, so history cannot show that the job would be
            // spared, except where soft mode had room for it.
            boolean hadRoom = after.terms(run).mode() == Mode.SOFT && before.held(run);
            if (!held && (!old || (wasHeld(run) && after.couldHold(run) && !hadRoom))) continue;
            String owner = requireNonNullElse(run.owner(), "unknown").replaceFirst("@.*", "");
            owners.merge(
                    owner,
                    new Replay.Owner(owner, held && !old ? 1 : 0, held && old ? 1 : 0, held ? 0 : 1),
                    Replay.Owner::plus);
            verdicts.add(new Replay.Verdict(
                    run.runId(),
                    requireNonNull(run.jobId()),
                    owner,
                    requireNonNull(run.peakBytes()),
                    after.terms(run).limitBytes(),
                    !held ? Replay.SPARED : old ? Replay.STILL_HELD : Replay.HELD));
        }
        return new Replay(
                periodMillis,
                coveredMillis,
                runs,
                partial,
                List.copyOf(owners.values()),
                verdicts.stream()
                        .sorted(Comparator.comparing(Replay.Verdict::outcome))
                        .limit(MAX_LISTED)
                        .toList(),
                overcommit == null ? null : overcommit.result(coveredMillis));
    }
}
