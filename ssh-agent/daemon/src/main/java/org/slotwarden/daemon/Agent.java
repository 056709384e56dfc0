package org.slotwarden.daemon;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slotwarden.core.inspect.Inspection;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.core.sample.NodeSample;
import org.slotwarden.daemon.enforce.Guard;
import org.slotwarden.daemon.enforce.GuardView;
import org.slotwarden.daemon.node.Machine;
import org.slotwarden.daemon.record.IncidentBook;
import org.slotwarden.daemon.record.Journal;
import org.slotwarden.daemon.record.PolicyStore;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.runtime.Trigger;
import org.slotwarden.daemon.serve.PolicyDesk;
import org.slotwarden.daemon.serve.Server;
import org.slotwarden.daemon.watch.KillWatch;
import org.slotwarden.daemon.watch.Sampler;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.daemon.watch.ThreadWatch;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.RunStates;
import org.slotwarden.protocol.model.Severity;

/** The agent, wired: read, judge, act, record, serve. It runs the same on a real node and in the simulator. */
public final class Agent {
    private static final long STALLED_MILLIS = 20_000;

    private final NodeFacts facts;
    private final Scheduler scheduler;
    private final Journal journal;
    private final PolicyStore policies;
    private final IncidentBook incidents;
    private final Sampler sampler;
    private final KillWatch kills;
    private final ThreadWatch threads;
    private final Guard guard;
    private final Server server;
    private final Lane sampling;
    private final Lane reading;
    private final Trigger republish;
    private final CompletableFuture<Void> ready = new CompletableFuture<>();
    private volatile Snapshot snapshot;

    public Agent(Machine node, Scheduler scheduler) {
        this.scheduler = scheduler;
        facts = node.source().facts();
        sampling = scheduler.lane("sampler");
        reading = scheduler.lane("threads");
        journal = new Journal(node.state(), scheduler);
        policies = new PolicyStore(node.state());
        snapshot = new Snapshot(
                scheduler.epochMillis(),
                facts,
                NodeSample.NONE,
                List.of(),
                policies.current(),
                Map.of(),
                Map.of(),
                List.of(),
                List.of());
        incidents = new IncidentBook(journal, scheduler);
        sampler = new Sampler(node.source(), node.signals(), node.condor(), scheduler, sampling);
        kills = new KillWatch(facts, node.signals(), sampler, incidents, scheduler, sampling);
        threads = new ThreadWatch(node.source(), sampler, kills, scheduler);
        guard = new Guard(node, policies, journal, scheduler, sampler::condorVersion);
        republish = new Trigger(sampling, () -> publish(snapshot.node(), snapshot.runs()));
        PolicyDesk desk = new PolicyDesk(
                policies, guard, journal, node.condor(), () -> snapshot, sampler::condorVersion, scheduler);
        server = new Server(node.source(), () -> snapshot, journal, desk, scheduler, reading);
    }

    /**
     * @param log told of every event
     * @return completes once there is a first sample to serve
     */
    public CompletableFuture<Void> start(Consumer<Event> log) {
        journal.listen(event -> {
            server.push();
            reading.execute(() -> log.accept(event));
        });
        guard.start(republish::pull);
        sampler.start(sampled -> {
            guard.sampled(sampled.runs());
            kills.sampled(sampled);
            publish(sampled.node(), sampled.runs());
            ready.complete(null);
        });
        reading.execute(kills::start);
        threads.start(reading);
        server.start();
        return ready;
    }

    private void publish(NodeSample node, List<Run> runs) {
        GuardView view = guard.view();
        Map<String, String> states = new HashMap<>(view.states());
        List<Finding> conditions = new ArrayList<>(view.findings());
        for (Finding stuck : threads.sampled(runs)) {
            conditions.add(stuck);
            if (stuck.runId() != null)
                states.merge(
                        stuck.runId(),
                        RunStates.STUCK,
                        (own, ignored) -> own.equals(RunStates.OVER_LIMIT) ? RunStates.STUCK : own);
        }
        if (policies.problem() != null) {
            conditions.add(Finding.ofNode(
                    "agent.policy-unreadable",
                    Severity.CRITICAL,
                    "The stored policy cannot be read, so the agent only observes: " + policies.problem() + ".",
                    "Set the policy again."));
        }
        if (journal.problem() != null) {
            conditions.add(Finding.ofNode(
                    "agent.journal-unwritable",
                    Severity.WARNING,
                    "Events are kept in memory only: " + journal.problem() + ".",
                    "Free space in the agent's state directory."));
        }
        List<String> notes = new ArrayList<>();
        if (sampler.startdProblem() != null)
            notes.add(
                    "The startd does not answer, so new jobs and their owners are unknown: " + sampler.startdProblem());
        if (kills.problem() != null)
            notes.add("The kernel log cannot be read, so the cause of OOM kills may be unknown: " + kills.problem());
        if (facts.cgroupVersion() == null) notes.add(Inspection.NO_CONTROLLER);
        snapshot = new Snapshot(
                scheduler.epochMillis(),
                facts,
                node,
                runs,
                policies.current(),
                view.limits(),
                states,
                incidents.update(conditions),
                notes);
        server.push();
    }

    public Server server() {
        return server;
    }

    /** Whether samples are still reaching the enforcement loop. */
    public boolean healthy() {
        return scheduler.steadyMillis() - guard.syncedMillis() < STALLED_MILLIS;
    }

    /** Leaves the node as HTCondor had it, as far as that harms no job. */
    public CompletableFuture<Void> stop() {
        return guard.stop();
    }

    public void flushJournal() {
        journal.flush();
    }
}
