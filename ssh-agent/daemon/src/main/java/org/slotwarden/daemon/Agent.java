package org.slotwarden.daemon;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.daemon.enforce.Forecast;
import org.slotwarden.daemon.enforce.Guard;
import org.slotwarden.daemon.enforce.GuardView;
import org.slotwarden.daemon.enforce.OperatorActions;
import org.slotwarden.daemon.fix.CgroupFixes;
import org.slotwarden.daemon.fix.CondorFixes;
import org.slotwarden.daemon.fix.FixDesk;
import org.slotwarden.daemon.fix.FollowUp;
import org.slotwarden.daemon.fix.QueueCleaner;
import org.slotwarden.daemon.fix.QueueFixes;
import org.slotwarden.daemon.history.Chronicle;
import org.slotwarden.daemon.node.Machine;
import org.slotwarden.daemon.policy.KnobKeeper;
import org.slotwarden.daemon.policy.PolicyDesk;
import org.slotwarden.daemon.policy.PolicyUpkeep;
import org.slotwarden.daemon.policy.Previews;
import org.slotwarden.daemon.policy.Reviser;
import org.slotwarden.daemon.record.IncidentBook;
import org.slotwarden.daemon.record.Journal;
import org.slotwarden.daemon.record.PolicyStore;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.runtime.Trigger;
import org.slotwarden.daemon.serve.Desks;
import org.slotwarden.daemon.serve.Server;
import org.slotwarden.daemon.watch.KillWatch;
import org.slotwarden.daemon.watch.ReserveWatch;
import org.slotwarden.daemon.watch.Sampler;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.daemon.watch.SurveyWatch;
import org.slotwarden.daemon.watch.ThreadWatch;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.RunStates;

/** The agent, wired: read, judge, act, record, serve. It runs the same on a real node and in the simulator. */
public final class Agent {
    private static final long STALLED_MILLIS = 20_000;

    private final NodeFacts facts;
    private final Scheduler scheduler;
    private final Journal journal;
    private final PolicyStore policies;
    private final IncidentBook incidents;
    private final Chronicle history;
    private final Sampler sampler;
    private final ReserveWatch reserve;
    private final SurveyWatch surveys;
    private final KillWatch kills;
    private final ThreadWatch threads;
    private final Guard guard;
    private final KnobKeeper knobs;
    private final PolicyUpkeep upkeep;
    private final QueueCleaner cleaner;
    private final FixDesk fixes;
    private final OwnTroubles troubles;
    private final Server server;
    private final Lane reading;
    private final PolicyDesk.Lanes lanes;
    private final Trigger republish;
    private final CompletableFuture<Void> ready = new CompletableFuture<>();
    private volatile Snapshot snapshot;

    /** @param notes what clients should always be told of this agent */
    public Agent(Machine node, Scheduler scheduler, List<String> notes) {
        this.scheduler = scheduler;
        facts = node.source().facts();
        Lane sampling = scheduler.lane("sampler");
        reading = scheduler.lane("threads");
        lanes = new PolicyDesk.Lanes(scheduler.lane("changes"), scheduler.lane("previews"));
        journal = new Journal(node.state(), scheduler);
        policies = new PolicyStore(node.state());
        snapshot = Snapshot.empty(scheduler.epochMillis(), facts, policies.current());
        incidents = new IncidentBook(journal, scheduler);
        history = new Chronicle(node.state(), journal, facts, scheduler);

        sampler = new Sampler(node.source(), node.signals(), node.condor(), scheduler, sampling);
        reserve = new ReserveWatch(node.source(), node.state(), scheduler, lanes.changes());
        journal.events().forEach(reserve::happened);
        surveys = new SurveyWatch(node, sampler, reserve, policies, CgroupFixes.adopted(journal), scheduler);
        kills = new KillWatch(node, sampler, surveys, incidents, scheduler, sampling);
        threads = new ThreadWatch(node.source(), sampler, surveys, kills, scheduler);
        guard = new Guard(node, policies, journal, scheduler, sampler::condorVersion);
        troubles = new OwnTroubles(facts, policies, journal, history, sampler, kills, notes);
        republish = new Trigger(sampling, this::publish);

        OperatorActions actions = new OperatorActions(guard, scheduler);
        knobs = new KnobKeeper(node.condor(), policies, node.state(), sampler::ads, surveys::changed, scheduler);
        Reviser reviser = new Reviser(policies, knobs, guard, journal, () -> snapshot, scheduler);
        PolicyDesk desk = new PolicyDesk(reviser, lanes.changes());
        upkeep = new PolicyUpkeep(reviser, node.policyFile());
        cleaner = new QueueCleaner(node.queue(), node.state(), journal, scheduler);
        fixes = new FixDesk(
                new CgroupFixes(node, surveys),
                new CondorFixes(node.condor(), desk, knobs, scheduler),
                new QueueFixes(cleaner),
                new FollowUp(journal, incidents, scheduler),
                journal,
                () -> snapshot,
                lanes);
        Desks desks = new Desks(
                desk,
                new Previews(
                        policies,
                        desk,
                        new Forecast(guard, scheduler),
                        history,
                        node.condor(),
                        () -> snapshot,
                        lanes.previews()),
                actions,
                fixes,
                cleaner,
                knobs,
                history,
                journal,
                (incident, actor, note) ->
                        CompletableFuture.runAsync(() -> incidents.acknowledge(incident, actor, note), sampling));
        server = new Server(node.source(), () -> snapshot, journal, desks, scheduler, reading);
    }

    /**
     * @param log told of every event
     * @return completes once there is a first sample to serve
     */
    public CompletableFuture<Void> start(Consumer<Event> log) {
        journal.listen(
                event -> {
                    history.happened(event);
                    if (reserve.happened(event) || event.type().equals(Event.POLICY)) surveys.lookSoon();
                    if (event.actor() != null) republish.pull();
                    reading.execute(() -> log.accept(event));
                },
                server::push);
        guard.start(republish::pull);
        sampler.start(sampled -> {
            guard.sampled(sampled.runs());
            history.sampled(sampled, reserve.sampled(sampled), guard.view().limits());
            kills.sampled(sampled);
            publish();
            if (ready.complete(null)) upkeep.start(lanes.changes(), sampler::last);
        });
        reading.execute(kills::start);
        threads.start(reading);
        surveys.start();
        history.start();
        knobs.start(lanes.changes());
        server.start();
        return ready.copy();
    }

    private void publish() {
        Sampler.Sampled sampled = sampler.last();
        GuardView view = guard.view();
        SurveyWatch.Outcome surveyed = surveys.outcome();
        Map<String, String> states = new HashMap<>(view.states());
        List<Finding> conditions = new ArrayList<>(view.findings());
        for (Finding stuck : threads.findings()) {
            conditions.add(stuck);
            if (stuck.runId() != null)
                states.merge(
                        stuck.runId(),
                        RunStates.STUCK,
                        (own, ignored) -> own.equals(RunStates.OVER_LIMIT) ? RunStates.STUCK : own);
        }
        Set<String> running = surveyed.findings().stream().allMatch(finding -> finding.runId() == null)
                ? Set.of()
                : sampled.runs().stream().map(Run::id).collect(Collectors.toSet());
        for (Finding finding : surveyed.findings()) {
            if (finding.runId() == null || running.contains(finding.runId())) conditions.add(finding);
        }
        conditions.addAll(knobs.findings());
        conditions.addAll(upkeep.findings());
        conditions.addAll(troubles.findings());
        snapshot = new Snapshot(
                scheduler.epochMillis(),
                facts,
                sampled.node(),
                sampled.runs(),
                sampler.ads(),
                surveyed.astray(),
                policies.current(),
                view.limits(),
                states,
                incidents.update(conditions),
                troubles.notes(),
                surveyed.health().withWork(cleaner.current(), knobs.closure()));
        fixes.published(snapshot);
        server.push();
    }

    public Snapshot snapshot() {
        return snapshot;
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

    /** Writes the journal, on the caller's thread, and then the history. */
    public CompletableFuture<Void> flush() {
        journal.flush();
        return history.flush();
    }
}
