package org.slotwarden.simulator;

import java.util.concurrent.CompletableFuture;
import org.slotwarden.daemon.Agent;
import org.slotwarden.daemon.node.Machine;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.simulator.model.MemoryStore;
import org.slotwarden.simulator.model.ModelActuator;
import org.slotwarden.simulator.model.ModelCondor;
import org.slotwarden.simulator.model.ModelKernel;
import org.slotwarden.simulator.model.ModelSource;

/** A modelled machine. It outlives the agents that are started on it. */
public record SimulatedNode(
        String host, ModelKernel kernel, ModelCondor condor, MemoryStore state, MemoryStore untilReboot) {
    /** @param condorSetsLimits whether HTCondor's CGROUP_MEMORY_LIMIT_POLICY is hard, or none */
    public static SimulatedNode create(String host, long totalBytes, boolean condorSetsLimits, Scheduler scheduler) {
        ModelKernel kernel = new ModelKernel(host, totalBytes, condorSetsLimits, scheduler);
        return new SimulatedNode(
                host, kernel, new ModelCondor(kernel, scheduler), new MemoryStore(), new MemoryStore());
    }

    /** Starts the real agent on it. */
    public Agent startAgent(Scheduler scheduler) {
        Agent agent = new Agent(
                new Machine(new ModelSource(kernel), kernel, new ModelActuator(kernel), condor, state, untilReboot),
                scheduler);
        CompletableFuture<Void> unused = agent.start(event -> {});
        return agent;
    }
}
