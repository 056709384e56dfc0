package org.slotwarden.daemon;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slotwarden.core.enforce.EnforcementView;
import org.slotwarden.core.growth.GrowthTracker;
import org.slotwarden.core.run.Growth;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.daemon.condor.JobQuery;
import org.slotwarden.daemon.condor.fix.CondorFixes;
import org.slotwarden.daemon.condor.fix.JobRelease;
import org.slotwarden.daemon.condor.fix.QueueCleaner;
import org.slotwarden.daemon.condor.fix.QueueFixes;
import org.slotwarden.daemon.condor.knobs.KnobCosts;
import org.slotwarden.daemon.condor.knobs.KnobWriter;
import org.slotwarden.daemon.condor.knobs.OvercommitKnobs;
import org.slotwarden.daemon.condor.site.SiteReader;
import org.slotwarden.daemon.enforce.Enforcer;
import org.slotwarden.daemon.fix.CgroupFixes;
import org.slotwarden.daemon.fix.FixService;
import org.slotwarden.daemon.fix.FollowUp;
import org.slotwarden.daemon.fix.FuseFixes;
import org.slotwarden.daemon.fix.ServiceCaps;
import org.slotwarden.daemon.fix.TimedReopen;
import org.slotwarden.daemon.history.HistoryRecorder;
import org.slotwarden.daemon.journal.IncidentTracker;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.node.NodeAccess;
import org.slotwarden.daemon.policy.PolicyService;
import org.slotwarden.daemon.policy.PolicyStore;
import org.slotwarden.daemon.policy.PolicyUpdater;
import org.slotwarden.daemon.policy.PolicyUpkeep;
import org.slotwarden.daemon.policy.Previews;
import org.slotwarden.daemon.pool.Unattended;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.runtime.Trigger;
import org.slotwarden.daemon.serve.RequestHandlers;
import org.slotwarden.daemon.serve.Server;
import org.slotwarden.daemon.watch.KillWatch;
import org.slotwarden.daemon.watch.ReserveWatch;
import org.slotwarden.daemon.watch.Sampler;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.daemon.watch.SurveyWatch;
import org.slotwarden.daemon.watch.ThreadWatch;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.model.RunStates;

/** Wires the agent's parts together. The same code runs on a real node and in the simulator. */
public final class Agent {
    private static final long STALLED_MILLIS = 20_000;

    private final NodeFacts facts;
    private final Scheduler scheduler;
    private final Journal journal;
    private final PolicyStore policies;
    private final IncidentTracker incidents;
    private final HistoryRecorder history;
    private final Sampler sampler;
    private final ServiceCaps caps;
    private final ReserveWatch reserve;
    private final SurveyWatch surveys;
    private final KillWatch kills;
    private final ThreadWatch threads;
    private final Enforcer enforcer;
    private final KnobWriter knobs;
    private final OvercommitKnobs overcommit;
    private final PolicyUpkeep upkeep;
    private final QueueCleaner cleaner;
    private final FixService fixes;
    private final TimedReopen reopen;
    private final Unattended unattended;
    private final AgentProblems problems;
    private final Server server;
    private final GrowthTracker growth = new GrowthTracker();
    private final Lane reading;
    private final PolicyService.Lanes lanes;
    private final Trigger republish;
    private final CompletableFuture<Void> ready = new CompletableFuture<>();
    private volatile Snapshot snapshot;

    /** @param notes fixed notes about this agent, sent to every client */
    public Agent(NodeAccess node, Scheduler scheduler, List<String> notes) {
        this.scheduler = scheduler;
        facts = node.source().facts();
        Lane sampling = scheduler.lane("sampler");
        reading = scheduler.lane("threads");
        lanes = new PolicyService.Lanes(scheduler.lane("changes"), scheduler.lane("previews"));
        journal = new Journal(node.state(), scheduler);
        policies = new PolicyStore(node.state());
        snapshot = Snapshot.empty(scheduler.epochMillis(), facts, policies.current());
        incidents = new IncidentTracker(journal, scheduler);
        history = new HistoryRecorder(node, journal, () -> snapshot.capacity(), () -> snapshot.closed(), scheduler);

        sampler = new Sampler(node.source(), node.signals(), node.condor(), scheduler, sampling);
        caps = new ServiceCaps(node);
        reserve = new ReserveWatch(node.source(), node.state(), caps::bytesByUnit, scheduler, lanes.changes());
        journal.events(FindingKind.OOM_NODE).forEach(reserve::happened);
        surveys = new SurveyWatch(node, sampler, reserve, policies::current, CgroupFixes.adopted(journal), scheduler);
        kills = new KillWatch(node, sampler, surveys, incidents, journal, scheduler, sampling);
        threads = new ThreadWatch(node.source(), sampler, surveys, kills, scheduler);
        overcommit = new OvercommitKnobs(node.condor(), sampler::ads);
        enforcer = new Enforcer(node, policies::current, journal, scheduler, sampler::mayOomKill, overcommit::gate);
        problems = new AgentProblems(
                facts, policies, journal, history, sampler, kills, surveys, threads, scheduler, notes);
        republish = new Trigger(sampling, this::publish);

        knobs = new KnobWriter(node, policies, sampler::ads, overcommit, surveys::changed, scheduler);
        PolicyUpdater updater = new PolicyUpdater(policies, knobs, enforcer, journal, () -> snapshot, scheduler);
        PolicyService policyService = new PolicyService(updater, lanes.changes());
        upkeep = new PolicyUpkeep(updater, node.policyFile());
        cleaner = new QueueCleaner(node.queue(), node.state(), journal, scheduler);
        fixes = new FixService(
                List.of(
                        new CgroupFixes(node, surveys),
                        new FuseFixes(node),
                        caps,
                        new CondorFixes(node.condor(), node.condorControl(), policyService, knobs, scheduler),
                        new QueueFixes(cleaner),
                        new JobRelease(node.queue())),
                surveys::changed,
                new FollowUp(journal, incidents, scheduler),
                journal,
                () -> snapshot,
                lanes);
        reopen = new TimedReopen(fixes, scheduler);
        unattended = new Unattended(
                knobs, node.condor()::pool, node.sender(), node.state(), journal, scheduler, lanes.changes());
        RequestHandlers handlers = new RequestHandlers(
                policyService,
                new Previews(
                        policies,
                        policyService,
                        enforcer,
                        history,
                        journal,
                        new KnobCosts(node.condor()),
                        new SiteReader(
                                node.condor(),
                                node.source(),
                                () -> enforcer.view().siteLimits()),
                        () -> snapshot,
                        lanes.previews()),
                enforcer,
                fixes,
                cleaner::list,
                new JobQuery(node.queue(), scheduler.lane("jobs"))::find,
                knobs,
                history,
                journal,
                (incident, actor, note) ->
                        CompletableFuture.runAsync(() -> incidents.acknowledge(incident, actor, note), sampling));
        server = new Server(node.source(), () -> snapshot, journal, handlers, scheduler, reading);
    }

    /**
     * @param log called with every event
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
        enforcer.start(republish::pull);
        sampler.start(sampled -> {
            enforcer.sampled(sampled.runs(), sampled.answered());
            history.sampled(
                    sampled,
                    reserve.sampled(sampled),
                    enforcer.view(),
                    surveys.outcome().health().schedd());
            kills.sampled(sampled);
            publish();
            if (ready.complete(null)) upkeep.start(lanes.changes(), sampler::last);
        });
        reading.execute(kills::start);
        threads.start(reading);
        surveys.start();
        history.start();
        knobs.start(lanes.changes());
        caps.start(lanes.changes());
        server.start();
        return ready.copy();
    }

    private void publish() {
        Sampler.Sampled sampled = sampler.last();
        EnforcementView view = enforcer.view();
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
        Map<String, Growth> growing = growth.update(sampled.runs(), scheduler.steadyMillis());
        for (Run run : sampled.runs()) {
            Growth rising = growing.get(run.id());
            Finding leak =
                    rising == null ? null : rising.finding(run, view.limits().get(run.id()));
            if (leak != null) conditions.add(leak);
        }
        overcommit.checked(view.admission().check().breach());
        conditions.addAll(knobs.findings());
        conditions.addAll(upkeep.findings());
        conditions.addAll(caps.findings());
        conditions.addAll(problems.findings());
        conditions.addAll(history.findings());
        conditions.addAll(unattended.findings());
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
                growing,
                history.centicores(),
                view.admission(),
                incidents.update(conditions),
                problems.notes(),
                surveyed.health()
                        .withWork(
                                cleaner.current(),
                                knobs.closure(),
                                view.overcommitted(),
                                policies.layers().endMillis()));
        fixes.published(snapshot);
        reopen.published(snapshot);
        if (policies.problem() == null) unattended.published(snapshot);
        server.push();
    }

    public Snapshot snapshot() {
        return snapshot;
    }

    /** The records of the runs that are under way, with their peaks. */
    public List<RunRecord> running() {
        return history.running();
    }

    public Server server() {
        return server;
    }

    /** Whether samples are still reaching the enforcement loop. */
    public boolean healthy() {
        return scheduler.steadyMillis() - enforcer.syncedMillis() < STALLED_MILLIS;
    }

    /** Leaves the node as HTCondor had it, as far as that harms no job. */
    public CompletableFuture<Void> stop() {
        return CompletableFuture.allOf(enforcer.stop(), unattended.stop());
    }

    /** Writes the journal, on the caller's thread, and then the history. */
    public CompletableFuture<Void> flush() {
        journal.flush();
        return history.flush();
    }
}
