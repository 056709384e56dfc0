package org.slotwarden.simulator.pool;

import static org.slotwarden.protocol.text.Sizes.GIB;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.slotwarden.daemon.notify.Message;
import org.slotwarden.simulator.SimulatedNode;
import org.slotwarden.simulator.model.ModelCollector;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;
import org.slotwarden.simulator.time.ManualScheduler;

/** Many real agents around one collector, in time that passes when told to. As a program, this is {@code from-source bench closing}. */
public final class SickPool {
    private static final long STEP_MILLIS = 2000;

    public final ManualScheduler time = new ManualScheduler();
    public final ModelCollector collector = new ModelCollector();
    public final List<SimulatedNode> nodes = new ArrayList<>();
    public final List<Message> messages = new ArrayList<>();
    public long mostClosed;

    /** @param slowestMillis the longest that a startd's ad takes to reach the collector */
    public SickPool(int size, String policy, long slowestMillis) {
        Random random = new Random(size);
        for (int i = 0; i < size; i++) {
            SimulatedNode node = SimulatedNode.create("wn%04d".formatted(i), NodeSetup.of(8 * GIB), time);
            node.condor().join(collector, random.nextLong(slowestMillis));
            node.policyFile().write(policy);
            time.lane("boot").after(random.nextLong(20_000), () -> node.startAgent(time, messages::add));
            nodes.add(node);
        }
        time.pass(40_000);
    }

    public void stopServer() {
        nodes.forEach(
                node -> node.kernel().start(Workload.of("alice", 256, 100, 100).withHangAfterSeconds(0), "1.0"));
    }

    public void startServer() {
        nodes.forEach(node -> node.faults().endHangs());
    }

    public void pass(long millis) {
        for (long passed = 0; passed < millis; passed += STEP_MILLIS) {
            time.pass(STEP_MILLIS);
            mostClosed = Math.max(mostClosed, closed());
        }
    }

    public long closed() {
        return nodes.stream().filter(node -> !node.condor().takesJobs()).count();
    }

    public static void main(String[] args) {
        System.out.println(
                "\n## closing\n\n| One dead server behind 1,000 nodes; an ad takes up to | Most closed | Closed at the end | Messages | Questions to the collector |\n|---|---|---|---|---|");
        boolean met = true;
        for (long seconds : List.of(10, 30, 60)) {
            SickPool pool = new SickPool(1000, "{\"closeOn\": \"recommended\"}", seconds * 1000);
            pool.stopServer();
            pool.pass(300_000);
            pool.startServer();
            pool.pass(600_000);
            System.out.printf(
                    "| %d s | %d | %d | %d | %d |%n",
                    seconds, pool.mostClosed, pool.closed(), pool.messages.size(), pool.collector.queries());
            met &= pool.mostClosed <= 300 && pool.closed() == 0 && pool.messages.size() <= 5;
        }
        System.out.println("\n" + (met ? "met" : "MISSED") + ": at most 30% closed and at most five messages");
    }
}
