package org.slotwarden.app.rollout;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slotwarden.app.connect.NodeLink;
import org.slotwarden.app.incident.Remedy;
import org.slotwarden.app.threads.Background;
import org.slotwarden.daemon.Agent;
import org.slotwarden.daemon.serve.Peer;
import org.slotwarden.daemon.serve.Session;
import org.slotwarden.protocol.model.Cause;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.FixResult;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;
import org.slotwarden.simulator.SimulatedNode;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.time.ManualScheduler;

/** A service's cap, rolled out to real agents in the test's own time: a spike takes minutes to be seen as one. */
class CapRolloutTest implements Nodes, RolloutRunner.Host {
    private static final String SQUID = "squid.service";

    private final ManualScheduler time = new ManualScheduler();
    private final Map<String, SimulatedNode> nodes = new TreeMap<>();
    private final Map<String, Agent> agents = new HashMap<>();
    private final List<Finding> kills = new ArrayList<>();
    private RolloutRunner runner;

    @BeforeEach
    void spike() {
        for (String name : List.of("wn1", "wn2")) {
            nodes.put(name, SimulatedNode.create(name, NodeSetup.of(32 * GIB), time));
            agents.put(name, nodes.get(name).startAgent(time));
        }
        squidHolds(1, 2, 600_000);
        squidHolds(20, 20, 30_000);
        squidHolds(1, 2, 60_000);
        List<Step> steps = nodes.keySet().stream()
                .map(name -> {
                    Finding reserve = findings(name)
                            .filter(finding -> finding.is(FindingKind.NODE_RESERVE_TOO_SMALL))
                            .findFirst()
                            .orElseThrow();
                    return Step.of(name, new Remedy(Cause.of(name, reserve), reserve.fix()));
                })
                .toList();
        Plan plan = new Plan("ops", null, false, null, true, 1, 60, 3, 0);
        runner = new RolloutRunner(
                new Rollout("r", 1, "Cap", plan, Rollout.Phase.RUNNING, null, 0, steps),
                this,
                () -> Instant.ofEpochMilli(time.epochMillis()),
                this);
    }

    private void squidHolds(long firstGiB, long secondGiB, long millis) {
        nodes.get("wn1").kernel().setService(SQUID, firstGiB * GIB);
        nodes.get("wn2").kernel().setService(SQUID, secondGiB * GIB);
        time.pass(millis);
    }

    private Rollout after(int seconds) {
        for (int i = 0; i < seconds; i++) {
            runner.advance();
            time.pass(1000);
        }
        return runner.rollout();
    }

    private List<Limit> limits() throws IOException {
        return List.of(
                nodes.get("wn1").access(null).repairer().serviceLimit(SQUID),
                nodes.get("wn2").access(null).repairer().serviceLimit(SQUID));
    }

    @Test
    void eachNodeGetsItsOwnCapAndARollbackRemovesThem() throws IOException {
        after(30);
        assertThat(limits()).containsExactly(new Limit(2 * GIB), Limit.UNLIMITED);

        assertThat(after(150).describe(0)).isEqualTo("Done");
        assertThat(limits()).containsExactly(new Limit(2 * GIB), new Limit(4 * GIB));

        runner.perform(RolloutRunner.Action.ROLL_BACK);
        assertThat(after(3).describe(0)).isEqualTo("Rolled back");
        assertThat(limits()).containsOnly(Limit.UNLIMITED);
    }

    @Test
    void aCappedServiceIsNotSaidToHaveHeldItsCap() {
        after(180);
        nodes.get("wn2").kernel().setService("cvmfs.service", 3 * GIB);
        time.pass(600_000);
        assertThat(findings("wn2").filter(finding -> finding.is(FindingKind.NODE_RESERVE_TOO_SMALL)))
                .singleElement()
                .satisfies(finding -> assertThat(finding.summary())
                        .contains("with squid.service counted at the cap")
                        .doesNotContain("has been held"));
    }

    @Test
    void aNodeWhereTheServiceHasNotRunAwayCanBeCappedToo() throws IOException {
        nodes.put("wn3", SimulatedNode.create("wn3", NodeSetup.of(32 * GIB), time));
        agents.put("wn3", nodes.get("wn3").startAgent(time));
        nodes.get("wn3").kernel().setService(SQUID, GIB);
        time.pass(60_000);
        Rollout first = runner.rollout();
        Remedy remedy = first.steps().get(0).fix().remedy();
        assertThat(remedy.suitsOthers()).isTrue();
        runner = new RolloutRunner(
                new Rollout(
                        "p",
                        1,
                        "Cap",
                        first.plan(),
                        Rollout.Phase.RUNNING,
                        null,
                        0,
                        List.of(Step.of("wn3", remedy.asPrecaution()))),
                this,
                () -> Instant.ofEpochMilli(time.epochMillis()),
                this);
        assertThat(after(90).describe(0)).isEqualTo("Done");
        assertThat(nodes.get("wn3").access(null).repairer().serviceLimit(SQUID)).isEqualTo(new Limit(2 * GIB));
    }

    @Test
    void aKillAtTheCanarysCapHaltsItAndOneOfAnotherServiceDoesNot() throws IOException {
        after(10);
        kills.add(FindingKind.OOM_SERVICE.of(
                "Another was killed.", null, Map.of("limitingCgroup", "/system.slice/frontier-" + SQUID)));
        assertThat(after(20).phase()).isEqualTo(Rollout.Phase.RUNNING);

        kills.add(FindingKind.OOM_SERVICE.of(
                "squid was killed.", null, Map.of("limitingCgroup", "/system.slice/" + SQUID)));

        assertThat(after(150).describe(0)).isEqualTo("Halted: wn1: squid was killed.");
        assertThat(limits()).containsExactly(new Limit(2 * GIB), Limit.UNLIMITED);
    }

    @Override
    public void need(String node) {}

    @Override
    public boolean connected(String node) {
        return true;
    }

    @Override
    public boolean changeable(String node) {
        return true;
    }

    @Override
    public Stream<Finding> findings(String node) {
        return Stream.concat(agents.get(node).snapshot().findings().stream(), kills.stream());
    }

    @Override
    public <T> CompletableFuture<T> ask(String node, LongFunction<Request> request, Class<T> result) {
        ByteArrayOutputStream heard = new ByteArrayOutputStream();
        Session session = agents.get(node).server().open(new Peer() {
            @Override
            public String user() {
                return "root";
            }

            @Override
            public boolean admin() {
                return true;
            }

            @Override
            public void send(byte[] line) {
                heard.reset();
                heard.writeBytes(line);
            }

            @Override
            public long backlogBytes() {
                return 0;
            }

            @Override
            public void close() {}
        });
        byte[] line = Wire.line(request.apply(1));
        session.received(line, 0, line.length);
        time.pass(1);
        session.closed();
        return Background.supply(
                () -> {
                    AgentMessage.Reply reply = (AgentMessage.Reply) Wire.message(heard.toByteArray());
                    if (reply.error() != null) throw new NodeLink.Refusal(reply.error());
                    return Wire.read(reply.result(), result);
                },
                Runnable::run);
    }

    @Override
    public CompletableFuture<?> tell(String node, LongFunction<Request> request) {
        return ask(node, request, FixResult.class);
    }

    @Override
    public Collection<Step> askAll(List<String> names, Function<String, CompletableFuture<Step>> question) {
        return names.stream().map(question).map(CompletableFuture::join).toList();
    }

    @Override
    public void save(Rollout rollout) {}

    @Override
    public void claimDraining(IntConsumer claim) {
        claim.accept(0);
    }
}
