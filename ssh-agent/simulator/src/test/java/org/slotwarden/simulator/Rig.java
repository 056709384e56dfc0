package org.slotwarden.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.slotwarden.daemon.Agent;
import org.slotwarden.daemon.notify.MessageSender;
import org.slotwarden.daemon.serve.Peer;
import org.slotwarden.daemon.serve.Server;
import org.slotwarden.daemon.serve.Session;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.FixResult;
import org.slotwarden.protocol.model.Incident;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Roster;
import org.slotwarden.protocol.wire.Wire;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;
import org.slotwarden.simulator.time.ManualScheduler;

/** The whole agent on one modelled node, in time that passes when the test says so. */
final class Rig {
    final ManualScheduler time = new ManualScheduler();
    final SimulatedNode node;
    Agent agent;
    Client admin;
    MessageSender sender;
    private AtomicBoolean alive = new AtomicBoolean();
    private int cluster;

    Rig(boolean condorSetsLimits) {
        this(NodeSetup.of(8 * GIB).with("CGROUP_MEMORY_LIMIT_POLICY", condorSetsLimits ? "hard" : "none"));
    }

    Rig(NodeSetup setup) {
        node = SimulatedNode.create("wn001", setup, time);
        restart();
    }

    /** As after kill -9: the old agent gets no last word. */
    void kill() {
        alive.set(false);
        node.kernel().freezes().agentExited();
    }

    void restart() {
        kill();
        alive = new AtomicBoolean(true);
        agent = node.startAgent(time.whileAlive(alive::get), sender);
        time.pass(100);
        admin = new Client(agent.server(), true);
    }

    ModelJob start(Workload workload) {
        ModelJob job = node.kernel().start(workload, ++cluster + ".0");
        time.pass(10);
        return job;
    }

    void policy(String changes, boolean coverRunning) {
        assertThat(admin.ask(new Request.SetPolicy(1, json(changes), null, coverRunning, "tester", null, null))
                        .error())
                .isNull();
    }

    static JsonNode json(String keys) {
        try {
            return Wire.JSON.readTree("{" + keys.replace('\'', '"') + "}");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Client subscribe(Event.Cursor after) {
        Client client = new Client(agent.server(), false);
        client.ask(new Request.Subscribe(1, after));
        return client;
    }

    /** The findings of all events so far that are of a kind, leaving out resolutions. */
    List<Finding> findings(String kindPrefix) {
        return subscribe(null).events().stream()
                .filter(event -> !event.type().equals(Event.RESOLVED))
                .map(Event::finding)
                .filter(finding -> finding.kind().startsWith(kindPrefix))
                .toList();
    }

    /** The one finding of a kind that is open now. */
    Finding open(String kind) {
        List<Finding> open = subscribe(null).roster().findings();
        assertThat(open).extracting(Finding::kind).containsOnlyOnce(kind);
        return open.stream()
                .filter(finding -> finding.kind().equals(kind))
                .findFirst()
                .orElseThrow();
    }

    Incident incident(Finding finding) {
        return Stream.of(admin.ask(new Request.GetIncidents(1), Incident[].class))
                .filter(incident -> finding.incident().equals(incident.id()))
                .findFirst()
                .orElseThrow();
    }

    String fix(Fix fix) {
        return admin.ask(new Request.ApplyFix(1, fix, "because", "tester"), FixResult.class)
                .summary();
    }

    PolicyPreview preview(String changes) {
        return admin.ask(new Request.PreviewPolicy(1, json(changes), 24), PolicyPreview.class);
    }

    List<RunRecord> runs() {
        return List.of(admin.ask(new Request.GetRuns(1, 0, null), RunRecord[].class));
    }

    /** Leaves out the advice on configuration, which every node has. */
    List<String> kinds() {
        return findings("").stream()
                .map(Finding::kind)
                .filter(kind -> !kind.startsWith("config."))
                .toList();
    }

    String runId(ModelJob job) {
        return subscribe(null).roster().runs().values().stream()
                .filter(run -> job.id().equals(run.jobId()))
                .findFirst()
                .orElseThrow()
                .runId();
    }

    final class Client implements Peer {
        final List<AgentMessage> heard = new ArrayList<>();
        final Session session;
        Runnable onMessage = () -> {};
        long backlog;
        boolean closed;
        private final boolean mayChange;

        Client(Server server, boolean mayChange) {
            this.mayChange = mayChange;
            session = server.open(this);
        }

        AgentMessage.Reply ask(Request request) {
            return say(Wire.line(request));
        }

        <T> T ask(Request request, Class<T> result) {
            AgentMessage.Reply reply = ask(request);
            assertThat(reply.error()).isNull();
            try {
                return Wire.read(reply.result(), result);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        AgentMessage.Reply say(byte[] line) {
            int before = heard.size();
            session.received(line, 0, line.length);
            time.pass(1);
            return (AgentMessage.Reply) heard.stream()
                    .skip(before)
                    .filter(AgentMessage.Reply.class::isInstance)
                    .findFirst()
                    .orElseThrow();
        }

        <T> List<T> all(Class<T> type) {
            return heard.stream().filter(type::isInstance).map(type::cast).toList();
        }

        List<Event> events() {
            return all(AgentMessage.Journaled.class).stream()
                    .map(AgentMessage.Journaled::event)
                    .toList();
        }

        Roster roster() {
            Roster roster = Roster.EMPTY;
            for (AgentMessage.Summary summary : all(AgentMessage.Summary.class)) roster = roster.apply(summary);
            return roster;
        }

        @Override
        public String user() {
            return "someone";
        }

        @Override
        public boolean admin() {
            return mayChange;
        }

        @Override
        public void send(byte[] line) {
            try {
                heard.add(Wire.message(line));
                onMessage.run();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public long backlogBytes() {
            return backlog;
        }

        @Override
        public void close() {
            closed = true;
        }
    }
}
