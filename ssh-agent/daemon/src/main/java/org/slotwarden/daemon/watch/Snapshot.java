package org.slotwarden.daemon.watch;

import java.util.List;
import java.util.Map;
import org.slotwarden.core.policy.PolicyInForce;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.run.SlotReports;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.core.sample.NodeSample;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.RunStates;
import org.slotwarden.protocol.model.SlotReport;

/**
 * All that the agent knows after one sample.
 *
 * @param limits by run id, for the runs that have one
 * @param states by run id, for the runs that are not simply running
 */
public record Snapshot(
        long atMillis,
        NodeFacts facts,
        NodeSample node,
        List<Run> runs,
        PolicyInForce policy,
        Map<String, Long> limits,
        Map<String, String> states,
        List<Finding> findings,
        List<String> notes) {

    public String state(Run run) {
        return states.getOrDefault(run.id(), run.status().frozen() ? RunStates.FROZEN : RunStates.RUNNING);
    }

    public String mode() {
        return policy.policy().rule().mode().label();
    }

    /** Reads processes and services to go with the sample, so it takes a while. */
    public NodeReport report(SampleSource source) {
        List<SlotReport> slots = runs.stream()
                .map(run -> SlotReports.of(
                        run,
                        state(run),
                        limits.get(run.id()),
                        run.cgroup() == null ? List.of() : source.processes(run.cgroup())))
                .toList();
        return new NodeReport(
                facts.host(),
                atMillis,
                facts.cgroupVersion(),
                facts.kernel(),
                mode(),
                node.memory(),
                source.services(node.slots()),
                slots,
                findings,
                notes);
    }
}
