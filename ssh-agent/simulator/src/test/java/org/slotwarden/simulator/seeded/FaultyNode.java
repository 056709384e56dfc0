package org.slotwarden.simulator.seeded;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;
import org.slotwarden.daemon.act.Actuator;
import org.slotwarden.daemon.act.JobEnder;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.daemon.node.NodeAccess;

/** Stands between one agent and its node. Each write may fail, and the agent may die just before it or just after. */
final class FaultyNode {
    private final Simulation simulation;
    private final StallingScheduler lanes;
    private final Invariants invariants;

    FaultyNode(Simulation simulation, StallingScheduler lanes, Invariants invariants) {
        this.simulation = simulation;
        this.lanes = lanes;
        this.invariants = invariants;
    }

    NodeAccess over(NodeAccess node) {
        return new NodeAccess(
                node.source(),
                node.surveys(),
                node.signals(),
                intercept(Actuator.class, node.actuator(), true),
                node.repairer(),
                intercept(JobEnder.class, node.ender(), false),
                node.condor(),
                node.condorControl(),
                node.queue(),
                intercept(FileStore.class, node.state(), false),
                intercept(FileStore.class, node.untilReboot(), true),
                node.policyFile(),
                node.sender());
    }

    private <T> T intercept(Class<T> type, T real, boolean mayFail) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, given) -> {
                    String call = method.getName();
                    Object[] arguments = given == null ? new Object[0] : given;
                    boolean writes = !Set.of(
                                    "read", "names", "sizeBytes", "remedy", "runsNoJobs", "awaitedCodes", "jobs")
                            .contains(call);
                    // A future catches even an error, so a dead agent can come back here.
                    if (!lanes.alive()) throw new StallingScheduler.Crash();
                    if (writes) crashPerhaps();
                    if (writes && mayFail && simulation.writeFails()) {
                        invariants.failed(lanes.runningLane(), call, arguments);
                        throw new IOException("Input/output error");
                    }
                    if (real instanceof Actuator) invariants.acting(call, arguments);
                    try {
                        Object result = method.invoke(real, arguments);
                        if (call.equals("replace")) invariants.stored((String) arguments[0]);
                        if (writes) crashPerhaps();
                        return result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }

    private void crashPerhaps() {
        if (simulation.crashesNow()) throw new StallingScheduler.Crash();
    }
}
