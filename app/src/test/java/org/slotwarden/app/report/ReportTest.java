package org.slotwarden.app.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.slotwarden.app.capacity.Bars;
import org.slotwarden.app.fleet.AgentKind;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.rollout.Plan;
import org.slotwarden.app.rollout.Rollouts;
import org.slotwarden.app.rollout.SimulatedPool;
import org.slotwarden.lab.Await;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.FixResult;
import org.slotwarden.protocol.model.Incident;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;

@Timeout(120)
class ReportTest {
    private static final String HOSTILE = "<script>x</script>|[a](b)\u001b";

    @Test
    void itNamesWhatIsUnfinishedAndWhoCouldNotTell() throws IOException {
        try (SimulatedPool pool = new SimulatedPool(3)) {
            pool.setOnline("wn003", false);
            try (Fleet fleet = pool.connect();
                    Rollouts rollouts = new Rollouts(fleet, pool.time, null, false)) {
                fleet.askToChange(
                                "wn001",
                                id -> new Request.ApplyFix(
                                        id, Fix.of(Fix.CLOSE_NODE, "Close", null), "bad disk", "ops"),
                                FixResult.class)
                        .join();
                SimulatedPool.start(
                        fleet,
                        rollouts,
                        new Plan("ops", null, false, null, false, 3, 3600, 3, 0),
                        "htcondor.RESERVED_MEMORY=1024");

                pool.runRelease(fleet, "wn002", "0.1.0");
                Report report = Await.value("the closure and the restart", 60, () -> {
                    long nowMillis = pool.time.millis();
                    ReportSums sums = new ReportSums(nowMillis - 1000, nowMillis, nowMillis);
                    return Optional.of(sums.result(sums.ask(fleet).await(), rollouts.all()))
                            .filter(made -> !made.closedNodes().isEmpty()
                                    && !made.pendingRestarts().isEmpty());
                });
                JsonNode json = Wire.JSON.readTree(Wire.pretty(ReportJson.of(report)));
                assertThat(Stream.of(
                                        "/closedNodes/0/reason",
                                        "/pendingRestarts/0/node",
                                        "/silentNodes/0/node",
                                        "/silentNodes/1/node",
                                        "/capacity/nodes",
                                        "/capacity/before/jobs")
                                .map(path -> json.at(path).asText()))
                        .containsExactly("bad disk", "wn001", "wn002", "wn003", "1", "null");
                assertThat(json.at("/unfinishedRollouts")).hasSize(1);
                assertThat(ReportText.markdown("Report", report))
                        .contains(
                                "1 of 3 nodes answered",
                                "bad disk",
                                "| wn002 | " + AgentKind.OUTDATED,
                                "2 nodes could not tell");
            }
        }
    }

    @Test
    void incidentsOfThePeriodAreGroupedByCauseAndTheirTextStaysText() {
        Finding finding = FindingKind.STUCK_FILESYSTEM.of(HOSTILE, null, Map.of("server", "nfs1"));
        ReportSums sums = new ReportSums(1000, 2000, 2000);
        sums.add(
                "wn1",
                List.of(new Incident(1, 10, 20L, finding, null), new Incident(2, 30, null, finding, null)),
                null);
        sums.add("wn2", List.of(new Incident(1, 900, 1100L, finding, null)), null);
        Report report = sums.result(new FleetQuery.Result<>(Map.of("wn1", true, "wn2", true), Map.of()), List.of());
        assertThat(report.incidents())
                .containsExactly(new Report.Incidents(
                        finding.kind(), "server nfs1", finding.severity(), 2, 1, List.of("wn1", "wn2"), 900, HOSTILE));
        assertThat(ReportText.html("Report", report))
                .contains("&lt;script&gt;x&lt;/script&gt;|[a](b)\\x1b")
                .doesNotContain("<script");
        assertThat(ReportText.markdown("Report", report)).contains("\\<script\\>x\\</script\\>\\|\\[a\\](b)\\\\x1b |");
    }

    @Test
    void aChartsLabelsStayText() {
        Bars chart = new Bars(true, "a", "b", "", List.of(new Bars.Item(HOSTILE, 1, 1, HOSTILE)));
        assertThat(Html.page("Report", "", List.of(Section.words("Chart", "", chart))))
                .contains("<svg", "&lt;script&gt;")
                .doesNotContain("<script");
    }
}
