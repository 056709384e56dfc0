package org.slotwarden.daemon.policy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.closing.ClosingReplayer;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyInForce;
import org.slotwarden.core.preview.OvercommitReplay;
import org.slotwarden.core.preview.Replayer;
import org.slotwarden.daemon.enforce.Enforcer;
import org.slotwarden.daemon.history.HistoryRecorder;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.ClosingReplay;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.NodeMemory;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.model.Replay;
import org.slotwarden.protocol.model.StartdRestart;
import org.slotwarden.protocol.model.SubmitRules;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.protocol.wire.Request;

/** Says what a policy change or a restart of the startd would do. It changes nothing. */
public record Previews(
        PolicyStore store,
        PolicyService policyService,
        Enforcer enforcer,
        HistoryRecorder history,
        Journal journal,
        KnobEffects knobs,
        SiteRules site,
        Supplier<Snapshot> snapshot,
        Lane lane) {
    private static final int MAX_REPLAY_HOURS = 168;

    public CompletableFuture<PolicyPreview> preview(Request.PreviewPolicy request) {
        Integer hours = request.replayHours();
        if (hours != null && (hours < 1 || hours > MAX_REPLAY_HOURS))
            throw new BadInputException("replayHours is " + hours + "; expected 1 to " + MAX_REPLAY_HOURS);
        PolicyInForce now = store.current();
        return lane.supply(() -> policyService.checked(request.changes()))
                .thenComposeAsync(
                        policy -> preview(now, policy, hours, requireNonNullElse(request.submitRules(), List.of())),
                        lane);
    }

    public CompletableFuture<SubmitRules> submitRules() {
        return lane.supply(() -> site.submitRules(snapshot.get().facts().host()));
    }

    private CompletableFuture<PolicyPreview> preview(
            PolicyInForce now, Policy policy, @Nullable Integer hours, List<SubmitRules> submitRules) {
        Snapshot node = snapshot.get();
        List<Finding> warnings = new ArrayList<>(knobs.warnings(now.policy(), policy, node));
        SiteRules.Comparison compared = site.compare(now.policy(), policy, node, submitRules);
        warnings.addAll(compared.warnings());
        shortWarning(now.policy(), policy, node.node().memory()).ifPresent(warnings::add);
        StartdRestart restart =
                knobs.needRestart(now.policy(), policy, node) ? cost(true, now.policy(), policy, node) : null;
        CompletableFuture<Optional<Replay>> replay = hours == null
                ? CompletableFuture.completedFuture(Optional.empty())
                : history.replay(
                                replayer(now.policy(), policy, node, restart, compared, hours * 3_600_000L),
                                hours * 3_600_000L)
                        .thenApply(Optional::of);
        ClosingReplay closing = policy.closeOn().isEmpty()
                ? null
                : ClosingReplayer.replay(journal.events(), policy.closeOn(), node.atMillis());
        // Check the running jobs last, so that their figures are the freshest.
        return replay.thenCompose(replayed -> enforcer.overLimitUnder(policy)
                .thenApply(over -> new PolicyPreview(
                        now.revision(), over, warnings, replayed.orElse(null), restart, compared.outcomes(), closing)));
    }

    private static Replayer replayer(
            Policy before,
            Policy after,
            Snapshot node,
            @Nullable StartdRestart restart,
            SiteRules.Comparison site,
            long periodMillis) {
        long totalBytes = requireNonNullElse(node.node().memory().totalBytes(), 0L);
        Long nextBytes = restart == null ? null : restart.nextBytes();
        OvercommitReplay.Node limits = site.overcommit();
        boolean turnsOn =
                !before.overcommits() && limits != null && nextBytes != null && nextBytes > limits.baseBytes();
        return new Replayer(
                before,
                after,
                totalBytes,
                site.jobsSwap(),
                periodMillis,
                turnsOn ? new OvercommitReplay(after, requireNonNull(limits)) : null);
    }

    public CompletableFuture<StartdRestart> restart() {
        return lane.supply(() -> {
            Snapshot node = snapshot.get();
            Policy policy = store.current().policy();
            return cost(knobs.restartPending(node), policy, policy, node);
        });
    }

    /** Warns if the node is already below the new minimum free, which applies to running jobs too. */
    private static Optional<Finding> shortWarning(Policy before, Policy after, NodeMemory memory) {
        if (!after.enforces() || memory.totalBytes() == null || memory.availableBytes() == null)
            return Optional.empty();
        long reserveBytes = after.reserveBytes(memory.totalBytes());
        boolean same = before.enforces()
                && reserveBytes == before.reserveBytes(memory.totalBytes())
                && before.requeueWhenShort() == after.requeueWhenShort();
        return same || memory.availableBytes() >= reserveBytes
                ? Optional.empty()
                : Optional.of(FindingKind.CONFIG_SHORT_AT_ONCE.of(
                        "Less than this policy's minimum of " + Sizes.mib(reserveBytes)
                                + " is available now, and that minimum applies to running jobs too. Those that are enforced on and over their limit will be held, one at a time"
                                + (after.requeueWhenShort()
                                        ? ", and then jobs within their limit will be requeued."
                                        : "."),
                        null));
    }

    private StartdRestart cost(boolean needed, Policy before, Policy after, Snapshot node) {
        return new StartdRestart(
                needed,
                node.runs().size(),
                node.oldestJobMillis(),
                node.advertisedBytes(),
                needed ? knobs.nextOfferedBytes(before, after, node) : null,
                node.stuckJobs());
    }
}
