package org.slotwarden.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Incident;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.simulator.model.NodeSetup;

class DemoFleetTest {
    private final Rig rig = new Rig(NodeSetup.of(8 * GIB));

    @Test
    void theDemoPlaysItsIncidentsInTwoMinutes() throws IOException {
        try (DemoFleet demo = new DemoFleet(rig.time)) {
            rig.time.pass(120_000);
            Map<String, List<String>> kinds = new HashMap<>();
            demo.servers()
                    .forEach((host, server) -> kinds.put(
                            host,
                            Stream.of(rig.new Client(server, false).ask(new Request.GetIncidents(1), Incident[].class))
                                    .map(Incident::finding)
                                    .filter(finding -> finding.severity() != Severity.ADVICE
                                            || finding.kind().startsWith("job.cache"))
                                    .map(Finding::kind)
                                    .toList()));
            assertThat(kinds.get("wn003")).contains("job.cache-blamed", "job.cache-starved");
            assertThat(kinds.get("wn009")).contains("oom.node", "node.reserve-too-small");
            assertThat(kinds.get("wn005")).contains("stuck.oom-wait");
            assertThat(kinds.get("wn011")).contains("containment.escaped");
            assertThat(kinds.get("wn012")).contains("containment.none");
            assertThat(kinds.get("submit01")).contains("schedd.held-flood");
            assertThat(kinds.get("wn010")).containsExactlyInAnyOrder("oom.numa", "stuck.gpu");
            assertThat(kinds.get("wn011")).contains("oom.userspace");
            assertThat(kinds.get("wn001"))
                    .filteredOn(kind -> !kind.startsWith("job.cache"))
                    .containsExactly("stuck.filesystem");
            assertThat(demo.servers().values())
                    .flatMap(server -> rig.new Client(server, false)
                            .ask(new Request.GetReport(1), NodeReport.class)
                            .findings())
                    .extracting(finding ->
                            finding.fix() == null ? "" : finding.fix().action())
                    .contains("abort-fuse", "cap-service");
        }
    }

    @Test
    void aNodeOfTheDemoClosesAndReopensByItself() throws IOException {
        try (DemoFleet demo = new DemoFleet(rig.time)) {
            rig.time.pass(75_000);
            assertThat(demo.nodes())
                    .filteredOn(node -> node.condor().collectorAd().has("SlotwardenClosed"))
                    .extracting(SimulatedNode::host)
                    .containsExactly("wn003");
            rig.time.pass(240_000);
            assertThat(demo.nodes())
                    .noneMatch(node -> node.condor().collectorAd().has("SlotwardenClosed"));
        }
    }
}
