package org.slotwarden.app.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.Hint;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.policy.NodePreview;
import org.slotwarden.app.policy.Proposal;
import org.slotwarden.app.rollout.Plan;
import org.slotwarden.app.rollout.Rollout;
import org.slotwarden.app.rollout.RolloutRunner;
import org.slotwarden.app.rollout.Rollouts;
import org.slotwarden.app.rollout.Step;
import org.slotwarden.app.rollout.Steps;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.app.workspace.Places;
import org.slotwarden.protocol.text.BadInputException;

/** Some nodes, connected for the length of one command. */
final class FleetSession implements AutoCloseable {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int CONNECT_POLLS = 6000;
    private static final int HALT_SECONDS = 10;

    final Fleet fleet;
    final Rollouts rollouts;
    final InstantSource clock = InstantSource.system();

    /** Waits until each node has answered or failed. */
    FleetSession(Account account, PolicyOptions.Hosts hosts) {
        this(account, hosts.access.ssh.targets(hosts.names), hosts.access.route(account), true);
    }

    /** @param mayUpload whether to run a temporary agent where none is installed */
    FleetSession(Account account, List<Target> targets, AgentConnection.Route route, boolean mayUpload) {
        fleet = new Fleet(route, clock, Fleet.Events.IGNORED, target -> {});
        if (mayUpload) targets.forEach(fleet::add);
        else
            fleet.list(targets.stream()
                    .map(target -> new Fleet.Listing(target, Hint.NONE, Fleet.Interest.TROUBLED))
                    .toList());
        rollouts =
                new Rollouts(fleet, clock, new Places(account.environment(), account.home()).rolloutDirectory(), false);
        awaitNodes(fleet);
    }

    static void awaitNodes(Fleet fleet) {
        for (int i = 0;
                i < CONNECT_POLLS
                        && fleet.nodes().stream()
                                .anyMatch(node ->
                                        node.problem() == null && node.roster().node() == null);
                i++) LockSupport.parkNanos(POLL_NANOS);
    }

    List<String> names() {
        return fleet.nodes().stream().map(NodeState::name).toList();
    }

    /** Why the node cannot be changed now, or null. */
    @Nullable
    String trouble(String name) {
        NodeState node = fleet.node(name).orElse(null);
        if (node == null) return "it was not named";
        return node.problem() != null ? node.problem() : node.whyReadOnly();
    }

    /** Reports an unreachable node as an error, since nobody would expect a command's change to arrive days later. */
    FleetQuery.Result<NodePreview> preview(Proposal proposal) {
        FleetQuery.Result<NodePreview> result = NodePreview.of(fleet, proposal).await();
        Map<String, NodePreview> answers = new HashMap<>(result.answers());
        Map<String, String> problems = new HashMap<>(result.problems());
        for (NodeState node : fleet.nodes()) {
            NodePreview preview = answers.get(node.name());
            if (preview == null ? node.connected() : preview.state() != null) continue;
            answers.remove(node.name());
            problems.put(node.name(), requireNonNullElse(node.problem(), "not connected"));
        }
        return new FleetQuery.Result<>(answers, problems);
    }

    String start(Proposal proposal, Plan plan) {
        return rollouts.start(proposal.title(), plan, Steps.of(fleet, preview(proposal), plan))
                .join();
    }

    Rollout find(@Nullable String id) {
        rollouts.loaded().join();
        return rollouts.all().stream()
                .filter(rollout -> id == null
                        ? !rollout.ofFix()
                                && rollout.steps().stream()
                                        .anyMatch(
                                                step -> fleet.node(step.node()).isPresent()
                                                        && !step.is(Step.State.LEFT_OUT, Step.State.SAME))
                        : rollout.id().equals(id))
                .findFirst()
                .orElseThrow(() -> new BadInputException(requireNonNullElse(
                        rollouts.problem(), id == null ? "no rollout has these nodes" : "there is no rollout " + id)));
    }

    /** Blocks until the rollout finishes or halts, or only unreachable nodes are left. Ctrl-C halts the rollout. */
    Rollout follow(String id, Consumer<Rollout> progress) {
        Thread halter = new Thread(() -> rollouts.ask(id, RolloutRunner.Action.HALT)
                .completeOnTimeout(id, HALT_SECONDS, TimeUnit.SECONDS)
                .join());
        Runtime.getRuntime().addShutdownHook(halter);
        while (true) {
            Rollout rollout = rollouts.get(id).orElseThrow();
            progress.accept(rollout);
            if (!canGoOn(rollout)) {
                Runtime.getRuntime().removeShutdownHook(halter);
                return rollout;
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    private boolean canGoOn(Rollout rollout) {
        if (rollout.phase() != Rollout.Phase.RUNNING && rollout.phase() != Rollout.Phase.ROLLING_BACK) return false;
        if (rollout.cause() != null) return false;
        List<Step> open = rollout.open();
        // This process does not track other rollouts' drains, so the cap would never be freed.
        boolean capped = open.stream().noneMatch(Step::draining)
                && rollouts.drainingNodes() >= rollout.plan().drainingNodes();
        return open.isEmpty()
                || open.stream()
                        .anyMatch(step -> step.is(Step.State.SOAKING)
                                || (trouble(step.node()) == null && !(capped && step.mayRestart())));
    }

    @Override
    public void close() throws IOException {
        try (fleet) {
            rollouts.close();
        }
    }
}
