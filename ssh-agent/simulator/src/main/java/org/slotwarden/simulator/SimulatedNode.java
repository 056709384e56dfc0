package org.slotwarden.simulator;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slotwarden.daemon.Agent;
import org.slotwarden.daemon.node.NodeAccess;
import org.slotwarden.daemon.notify.MessageSender;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.simulator.model.ModelActuator;
import org.slotwarden.simulator.model.ModelCondor;
import org.slotwarden.simulator.model.ModelFaults;
import org.slotwarden.simulator.model.ModelKernel;
import org.slotwarden.simulator.model.ModelPolicyFile;
import org.slotwarden.simulator.model.ModelSchedd;
import org.slotwarden.simulator.model.ModelSource;
import org.slotwarden.simulator.model.ModelStore;
import org.slotwarden.simulator.model.ModelSurvey;
import org.slotwarden.simulator.model.NodeSetup;

/** A modelled machine. It outlives the agents that are started on it. */
public record SimulatedNode(
        String host,
        ModelKernel kernel,
        ModelCondor condor,
        ModelSchedd schedd,
        ModelStore state,
        ModelStore untilReboot,
        ModelPolicyFile policyFile) {
    public static SimulatedNode create(String host, NodeSetup setup, Scheduler scheduler) {
        ModelKernel kernel = new ModelKernel(host, setup, scheduler);
        return new SimulatedNode(
                host,
                kernel,
                new ModelCondor(kernel, scheduler),
                new ModelSchedd(scheduler),
                new ModelStore(),
                new ModelStore(),
                new ModelPolicyFile());
    }

    /** Starts the real agent on this node. */
    public Agent startAgent(Scheduler scheduler) {
        return startAgent(scheduler, null);
    }

    /** @param sender stands in for the notification command that root configures */
    public Agent startAgent(Scheduler scheduler, @Nullable MessageSender sender) {
        Agent agent = new Agent(access(sender), scheduler, List.of());
        CompletableFuture<Void> unused = agent.start(event -> {});
        return agent;
    }

    public ModelFaults faults() {
        return new ModelFaults(kernel);
    }

    public NodeAccess access(@Nullable MessageSender sender) {
        ModelActuator actuator = new ModelActuator(kernel);
        return new NodeAccess(
                new ModelSource(kernel),
                new ModelSurvey(kernel, schedd),
                kernel,
                actuator,
                actuator,
                condor,
                condor,
                condor,
                schedd,
                state,
                untilReboot,
                policyFile,
                sender);
    }
}
