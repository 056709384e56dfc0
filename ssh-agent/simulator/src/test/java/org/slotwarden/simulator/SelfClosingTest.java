package org.slotwarden.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotwarden.daemon.Agent;
import org.slotwarden.daemon.condor.CondorControl;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.daemon.node.NodeAccess;
import org.slotwarden.protocol.model.ClosingReplay;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.report.PreviewText;
import org.slotwarden.protocol.wire.Wire;
import org.slotwarden.simulator.model.ModelCollector;
import org.slotwarden.simulator.model.ModelHang;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;
import org.slotwarden.simulator.pool.SickPool;
import org.slotwarden.simulator.time.ManualScheduler;

/** A sick node closes itself and reopens, within the pool's limit. */
class SelfClosingTest {
    private static final String CLOSES = "{\"closeOn\": \"recommended\"}";
    private static final long MINUTE = 60_000;

    private final Rig rig = new Rig(NodeSetup.of(8 * GIB));

    private boolean closed() {
        return !rig.node.condor().takesJobs();
    }

    private ModelJob hang(String owner, ModelHang where) {
        ModelJob job = rig.start(Workload.of(owner, 256, 100, 100).withHangAfterSeconds(0));
        rig.node.kernel().setHang(job, where);
        return job;
    }

    @BeforeEach
    void tickTheBox() {
        rig.policy("'closeOn':'recommended'", false);
    }

    @Test
    void aFreshAgentLeavesASickNodeAndHtcondorAlone() {
        Rig fresh = new Rig(NodeSetup.of(8 * GIB));
        fresh.node.faults().fillScratch(null);
        fresh.time.pass(10 * MINUTE);
        fresh.open("node.scratch");
        assertThat(fresh.node.condor().knobFile()).isEmpty();
    }

    @Test
    void itSaysWhyEvictsNobodyAndWaitsLongerEachTime() {
        ModelJob bystander = rig.start(Workload.of("bob", 256, 100, 100));
        for (long quietMinutes : List.of(3, 9)) {
            hang("alice", ModelHang.NFS);
            rig.time.pass(2 * MINUTE);
            assertThat(closed()).isTrue();
            assertThat(rig.node.condor().collectorAd().path("SlotwardenClosed").asText())
                    .contains("server nfs01.example.org");
            rig.node.faults().endHangs();
            rig.time.pass(quietMinutes * MINUTE - 10_000);
            assertThat(closed()).isTrue();
            rig.time.pass(30_000);
            assertThat(closed()).isFalse();
        }
        assertThat(bystander.fate()).isNull();
        assertThat(rig.findings("action.close-node"))
                .hasSize(2)
                .allMatch(audit -> audit.summary().contains("an NFS server"));
        assertThat(rig.findings("action.reopen-node")).hasSize(2);
        assertThat(rig.node.condor().knobFile()).isEmpty();
    }

    @Test
    void oneOwnersOwnHangClosesNothing() {
        hang("alice", ModelHang.OWN_FUSE);
        hang("bob", ModelHang.OWN_FUSE);
        hang("alice", ModelHang.LOCAL_DISK);
        hang("alice", ModelHang.LOCAL_DISK);
        rig.time.pass(10 * MINUTE);
        assertThat(rig.findings("stuck.filesystem")).hasSize(4);
        assertThat(closed()).isFalse();

        hang("bob", ModelHang.LOCAL_DISK);
        rig.time.pass(2 * MINUTE);
        assertThat(closed()).isTrue();
    }

    @Test
    void whatAnOperatorDidStands() {
        rig.node.faults().fillScratch(null);
        rig.time.pass(2 * MINUTE);
        rig.fix(rig.open("node.closed").fix());
        rig.restart();
        rig.time.pass(30 * MINUTE);
        assertThat(closed()).as("reopened in spite of the incident").isFalse();

        hang("alice", ModelHang.CVMFS);
        rig.time.pass(2 * MINUTE);
        assertThat(closed()).as("a new incident").isTrue();
        rig.fix(Fix.of(Fix.CLOSE_NODE, "", null));
        rig.node.faults().endHangs();
        rig.node.faults().emptyScratch();
        rig.policy("'closeOn':[]", false);
        rig.time.pass(60 * MINUTE);
        assertThat(closed()).isTrue();
    }

    @Test
    void itReopensWhenThePolicyNoLongerClosesIt() {
        rig.node.faults().fillScratch(null);
        rig.time.pass(2 * MINUTE);
        assertThat(closed()).isTrue();
        rig.policy("'closeOn':[]", false);
        rig.time.pass(5000);
        assertThat(closed()).isFalse();
    }

    @Test
    void itStaysOpenWhereClosingWouldEvictJobs() {
        rig.node.kernel().config().override("PREEMPT", "!MY.Start");
        rig.node.faults().fillScratch(null);
        rig.time.pass(20 * MINUTE);
        assertThat(closed()).isFalse();
        assertThat(rig.findings("action.failed"))
                .singleElement()
                .matches(failure -> failure.summary().contains("PREEMPT depends on START"));
        assertThat(rig.node.condor().knobFile()).as("its place in the line").isEmpty();
    }

    @ParameterizedTest
    @ValueSource(longs = {30_000, 60_000, 240_000, 600_000})
    void aFaultThatComesAndGoesClosesItOnlyAFewTimesInAnHour(long halfPeriodMillis) {
        for (long passed = 0; passed < 60 * MINUTE; passed += 2 * halfPeriodMillis) {
            rig.node.faults().fillScratch(null);
            rig.time.pass(halfPeriodMillis);
            rig.node.faults().emptyScratch();
            rig.time.pass(halfPeriodMillis);
        }
        assertThat(rig.findings("action.close-node")).hasSizeBetween(1, 3);
    }

    @Test
    void aCrashAtAnyWriteLeavesNoNodeClosedForGood() {
        int crashes = 0;
        for (boolean crashed = true; crashed; crashes++) crashed = sickAndWellWithACrashAt(crashes);
        assertThat(crashes).isGreaterThan(15);
    }

    /** From the given write on, the agent can reach neither its disk nor HTCondor, and then it is started anew. */
    private static boolean sickAndWellWithACrashAt(int write) {
        ManualScheduler time = new ManualScheduler();
        SimulatedNode node = SimulatedNode.create("wn001", NodeSetup.of(8 * GIB), time);
        node.policyFile().write(CLOSES);
        AtomicInteger writes = new AtomicInteger();
        BooleanSupplier alive = () -> writes.get() <= write;
        BiFunction<Class<?>, Object, Object> mortal = (type, real) ->
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    boolean counts = Set.of("setKnobFile", "reconfig").contains(method.getName())
                            || (Set.of("replace", "delete").contains(method.getName())
                                    && arguments[0].toString().matches("closed.*|reconfig.*"));
                    if (counts) writes.incrementAndGet();
                    if (!alive.getAsBoolean()) throw new IOException("the agent is dead");
                    return method.invoke(real, arguments);
                });
        NodeAccess real = node.access(null);
        NodeAccess access = new NodeAccess(
                real.source(),
                real.surveys(),
                real.signals(),
                real.actuator(),
                real.repairer(),
                real.ender(),
                real.condor(),
                (CondorControl) mortal.apply(CondorControl.class, real.condorControl()),
                real.queue(),
                (FileStore) mortal.apply(FileStore.class, real.state()),
                real.untilReboot(),
                real.policyFile(),
                null);
        CompletableFuture<Void> unused = new Agent(access, time.whileAlive(alive), List.of()).start(event -> {});
        node.faults().fillScratch(null);
        time.lane("world").after(2 * MINUTE, node.faults()::emptyScratch);
        for (int second = 0; second < 480 && alive.getAsBoolean(); second++) time.pass(1000);
        if (!alive.getAsBoolean()) node.startAgent(time);
        time.pass(12 * MINUTE);
        assertThat(node.condor().takesJobs())
                .as("after a crash at write %d", write)
                .isTrue();
        assertThat(node.condor().collectorAd().properties())
                .as("after a crash at write %d", write)
                .hasSize(1);
        return !alive.getAsBoolean();
    }

    @Test
    void oneDeadServerClosesAQuarterOfThePoolAndSendsFourMessages() {
        SickPool pool = new SickPool(40, CLOSES, 10_000);
        pool.stopServer();
        pool.pass(10 * MINUTE);
        assertThat(pool.closed()).isEqualTo(10);
        pool.startServer();
        pool.pass(10 * MINUTE);
        assertThat(pool.mostClosed).isEqualTo(10);
        assertThat(pool.closed()).isZero();
        assertThat(pool.messages)
                .extracting(message ->
                        message.event() + " " + message.incident().finding().kind())
                .containsExactlyInAnyOrder(
                        "opened stuck.filesystem",
                        "opened agent.close-limit",
                        "resolved stuck.filesystem",
                        "resolved agent.close-limit");
    }

    @Test
    void aForgedCountOrASilentCollectorKeepsANodeOpenAndClosesNone() {
        ModelCollector collector = new ModelCollector();
        rig.node.condor().join(collector, 1000);
        collector.update(Wire.JSON
                .createObjectNode()
                .put("Machine", "wn001")
                .put("SlotwardenClosed", "forged")
                .put("SlotwardenNotices", "wn001 close:1:WAITING"));
        collector.update(Wire.JSON.createObjectNode().put("Machine", "other").put("SlotwardenClosed", "forged"));
        rig.time.pass(10 * MINUTE);
        assertThat(closed()).isFalse();

        rig.node.faults().fillScratch(null);
        rig.time.pass(2 * MINUTE);
        assertThat(rig.open("agent.close-limit").summary()).contains("at most 1 of the pool's 2 nodes", "is full");
        collector.update(Wire.JSON.createObjectNode().put("Machine", "other"));
        collector.setDown(true);
        rig.time.pass(4 * MINUTE);
        assertThat(rig.open("agent.close-limit").summary()).contains("the collector cannot be asked");
        assertThat(closed()).isFalse();
        collector.setDown(false);
        rig.time.pass(10 * MINUTE);
        assertThat(closed()).isTrue();
    }

    @Test
    void thePreviewAgreesWithWhatANodeThenDoes() {
        Rig watching = new Rig(NodeSetup.of(8 * GIB));
        long closedMillis = 0;
        for (int minute = 0; minute < 180; minute++) {
            for (Rig one : List.of(rig, watching)) {
                if (minute % 60 == 0) one.node.faults().fillScratch(null);
                if (minute % 60 == 20) one.node.faults().emptyScratch();
                one.time.pass(MINUTE);
            }
            if (closed()) closedMillis += MINUTE;
        }
        ClosingReplay replay = watching.preview("'closeOn':'node.scratch'").closing();
        assertThat(replay.times())
                .isEqualTo(3)
                .isEqualTo(rig.findings("action.close-node").size());
        assertThat(replay.closedMillis()).isBetween(closedMillis - 3 * MINUTE, closedMillis + 3 * MINUTE);
        assertThat(PreviewText.closing(replay)).startsWith("would have closed 3 times, for ");
        assertThat(watching.preview("'closeOn':'stuck.gpu'").closing().times()).isZero();
    }
}
