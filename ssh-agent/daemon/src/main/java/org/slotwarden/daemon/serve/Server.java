package org.slotwarden.daemon.serve;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.daemon.journal.IncidentTracker;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.runtime.Trigger;
import org.slotwarden.daemon.watch.Sampler;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Incident;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.Wire;

/** Serves the protocol to any number of peers, over any transport. A peer that does not read is sent nothing more. */
public final class Server {
    final Journal journal;
    final RequestHandlers handlers;
    final Scheduler clock;
    final Lane lane;
    private final SampleSource source;
    final Supplier<Snapshot> snapshot;
    private final Lane reading;
    private final Lane decoding;
    private final Load watchers = new Load();
    private final Load administrators = new Load();
    private final Trigger push;
    private final Trigger report;
    private final List<Session> sessions = new ArrayList<>();

    /** @param reading the lane on which processes are read for reports */
    public Server(
            SampleSource source,
            Supplier<Snapshot> snapshot,
            Journal journal,
            RequestHandlers handlers,
            Scheduler scheduler,
            Lane reading) {
        this.source = source;
        this.snapshot = snapshot;
        this.journal = journal;
        this.handlers = handlers;
        this.reading = reading;
        clock = scheduler;
        lane = scheduler.lane("serve");
        decoding = scheduler.lane("incidents");
        push = new Trigger(lane, () -> sessions.forEach(session -> session.push(snapshot.get())));
        report = new Trigger(reading, () -> {
            byte[] line = Wire.line(new AgentMessage.Detail(snapshot.get().report(source)));
            lane.execute(() -> sessions.forEach(session -> session.offerDetail(line)));
        });
    }

    public Session open(Peer peer) {
        Session session = new Session(this, peer, peer.admin() ? administrators : watchers);
        peer.send(Wire.line(new AgentMessage.Hello(
                Wire.PROTOCOL, Wire.RELEASE, source.facts().host(), peer.admin())));
        lane.execute(() -> sessions.add(session));
        return session;
    }

    void closed(Session session) {
        lane.execute(() -> {
            sessions.remove(session);
            session.readings.next();
        });
    }

    /** Call when there is a new snapshot or event, or a peer has room again. Safe for any thread. */
    public void push() {
        push.pull();
    }

    /** Sends a report to the sessions that asked to watch. */
    void wantDetail() {
        report.pull();
    }

    public void start() {
        lane.every(Sampler.PERIOD_MILLIS, Sampler.PERIOD_MILLIS, () -> {
            if (sessions.stream().anyMatch(Session::wantsDetail)) wantDetail();
        });
    }

    CompletableFuture<NodeReport> report() {
        return CompletableFuture.supplyAsync(() -> snapshot.get().report(source), reading);
    }

    CompletableFuture<List<Incident>> incidents(@Nullable String jobId) {
        return decoding.supply(() -> IncidentTracker.all(journal).stream()
                .filter(incident ->
                        jobId == null || jobId.equals(incident.finding().jobId()))
                .toList());
    }
}
