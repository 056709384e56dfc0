package org.slotwarden.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slotwarden.daemon.notify.Message;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;
import org.slotwarden.simulator.pool.SickPool;

/** One message for a cause, and one for its end. */
class NotifierTest {
    private static final long MINUTE = 60_000;

    private final Rig rig = new Rig(NodeSetup.of(8 * GIB));
    private final List<Message> messages = new ArrayList<>();

    @BeforeEach
    void nameACommand() {
        rig.sender = messages::add;
        rig.restart();
    }

    @Test
    void aRestartRepeatsNothingAndLosesNoEnd() {
        rig.policy("'closeOn':'recommended'", false);
        rig.node.faults().fillScratch(null);
        rig.time.pass(2 * MINUTE);
        rig.restart();
        rig.time.pass(10 * MINUTE);
        assertThat(messages).singleElement().satisfies(message -> {
            assertThat(message.subject()).isEqualTo("Scratch unusable on wn001");
            assertThat(message.closed()).isTrue();
        });
        rig.node.faults().emptyScratch();
        rig.restart();
        rig.time.pass(10 * MINUTE);
        assertThat(messages)
                .extracting(Message::subject)
                .containsExactly("Scratch unusable on wn001", "Resolved: Scratch unusable on wn001");
    }

    @Test
    void adviceAndAJobsOwnOverrunSendNothing() {
        rig.start(Workload.of("alice", 256, 400, 100));
        rig.node.faults().log("EDAC MC0: 1 CE memory read error on DIMM_A1");
        rig.time.pass(10 * MINUTE);
        assertThat(rig.kinds()).contains("oom.job-limit", "node.memory-errors");
        assertThat(messages).isEmpty();
        assertThat(rig.node.condor().knobFile()).isEmpty();
    }

    @Test
    void aCommandThatHangsDelaysNoClosure() {
        rig.policy("'closeOn':'recommended'", false);
        rig.time.stall("notify", 60 * MINUTE);
        rig.node.kernel().killOnNumaNode(rig.start(Workload.of("alice", 256, 100, 100)));
        rig.time.pass(MINUTE);
        rig.node.faults().fillScratch(null);
        rig.time.pass(2 * MINUTE);
        assertThat(messages).isEmpty();
        assertThat(rig.node.condor().takesJobs()).isFalse();
    }

    @Test
    void aCommandThatFailsIsAFindingAndIsTriedAgain() {
        AtomicBoolean broken = new AtomicBoolean(true);
        rig.sender = message -> {
            if (broken.getAndSet(false)) throw new IOException("the command: no route");
            messages.add(message);
        };
        rig.restart();
        rig.node.faults().fillScratch(null);
        rig.time.pass(MINUTE);
        assertThat(rig.open("agent.notify-failed").summary()).contains("no route");
        rig.time.pass(10 * MINUTE);
        assertThat(messages).hasSize(1);
        assertThat(rig.agent.snapshot().has(FindingKind.AGENT_NOTIFY_FAILED)).isFalse();
    }

    @Test
    void fortyNodesThatOnlyObserveSendOneMessageAndItsEndWaitsForTheLast() {
        SickPool pool = new SickPool(40, "{}", 10_000);
        pool.stopServer();
        pool.pass(5 * MINUTE);
        assertThat(pool.messages).singleElement().satisfies(message -> {
            assertThat(message.subject()).startsWith("Stuck: file system (server nfs01.example.org) on ");
            assertThat(message.nodeCount()).isGreaterThan(30);
        });
        SimulatedNode last = pool.nodes.stream()
                .filter(node -> !node.host().equals(pool.messages.get(0).node()))
                .findFirst()
                .orElseThrow();
        pool.nodes.stream()
                .filter(node -> !node.equals(last))
                .forEach(node -> node.faults().endHangs());
        pool.pass(20 * MINUTE);
        assertThat(pool.messages).hasSize(1);
        last.faults().endHangs();
        pool.pass(6 * MINUTE);
        assertThat(pool.messages).extracting(Message::event).containsExactly("opened", "resolved");
        assertThat(pool.mostClosed).isZero();
        assertThat(pool.nodes).allMatch(node -> node.condor().knobFile().isEmpty());
    }
}
