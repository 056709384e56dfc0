package org.slotwarden.app.fleet;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.slotwarden.core.inspect.Capture;
import org.slotwarden.core.inspect.Inspection;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.NodeHealth;
import org.slotwarden.protocol.model.NodeMemory;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.NodeSummary;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.model.Usage;
import org.slotwarden.protocol.wire.Roster;

/** Opens a capture file as a node that never changes. */
public final class Captures {
    private static final String GROUP = "captures";

    private Captures() {}

    /** @throws BadInputException if the file is not a capture */
    public static NodeState open(Path file) {
        NodeReport report = Inspection.ofCapture(Capture.open(file));
        Map<String, RunSummary> runs = new LinkedHashMap<>();
        Map<String, Usage> usage = new HashMap<>();
        for (SlotReport slot : report.slots()) {
            runs.put(
                    slot.runId(),
                    new RunSummary(
                            slot.runId(),
                            slot.name(),
                            slot.jobId(),
                            slot.globalJobId(),
                            slot.owner(),
                            null,
                            slot.provisionedBytes(),
                            slot.limitBytes(),
                            slot.state(),
                            slot.approximate()));
            usage.put(slot.runId(), slot.usage());
        }
        List<Finding> findings = IntStream.range(0, report.findings().size())
                .mapToObj(i -> report.findings().get(i).inIncident(i + 1L, null))
                .toList();
        NodeMemory memory = report.memory();
        Roster roster = new Roster(
                new NodeSummary(
                        report.cgroupVersion(),
                        "",
                        0,
                        memory.totalBytes(),
                        memory.availableBytes(),
                        report.notes(),
                        memory.pressurePercent()),
                runs,
                usage,
                findings,
                requireNonNullElse(report.health(), NodeHealth.UNKNOWN));
        // No host name has a space, so a capture never takes the place of its live node.
        String name = report.host().replaceFirst("\\..*", "") + " in "
                + file.toAbsolutePath().normalize().getFileName();
        return new NodeState(
                name, GROUP, NodeState.Origin.CAPTURE, false, false, false, null, report.atMillis(), roster, report);
    }
}
