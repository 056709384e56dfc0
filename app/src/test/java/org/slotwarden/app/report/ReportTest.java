package org.slotwarden.app.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Proxy;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.slotwarden.app.capacity.Bars;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.rollout.Plan;
import org.slotwarden.app.rollout.Rollouts;
import org.slotwarden.app.rollout.SimulatedPool;
import org.slotwarden.app.ssh.Connection;
import org.slotwarden.app.ssh.Login;
import org.slotwarden.app.ssh.Pipe;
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

    /** Its node is sent a request that it does not know in the place of get-capacity, as an earlier agent is. */
    private static <T> T earlier(Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> {
            Object result = method.invoke(real, args);
            if (method.getName().equals("socket")) return Optional.empty();
            if (method.getName().equals("exec")) return earlier(Pipe.class, (Pipe) result);
            if (!(result instanceof OutputStream stream)) return result;
            return new FilterOutputStream(stream) {
                @Override
                public void write(byte[] line, int from, int length) throws IOException {
                    stream.write(new String(line, from, length, UTF_8)
                            .replace("get-capacity", "get-other")
                            .getBytes(UTF_8));
                }
            };
        }));
    }

    @Test
    void itNamesWhatIsUnfinishedAndWhoCouldNotTell() throws IOException {
        try (SimulatedPool pool = new SimulatedPool(3)) {
            pool.setOnline("wn003", false);
            Login login = pool.route().login();
            AgentConnection.Route route = AgentConnection.Route.standard(target ->
                    target.name().equals("wn002") ? earlier(Connection.class, login.open(target)) : login.open(target));
            try (Fleet fleet = SimulatedPool.connect(route, pool.ssh.port(), pool.nodes.keySet());
                    Rollouts rollouts = new Rollouts(fleet, InstantSource.system(), null, false)) {
                assertThat(fleet.node("wn002").orElseThrow().problem()).isNull();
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

                Report report = Await.value("the closure and the restart", 60, () -> {
                    long nowMillis = System.currentTimeMillis();
                    ReportSums sums = new ReportSums(nowMillis - 1000, nowMillis, nowMillis);
                    return Optional.of(sums.result(sums.ask(fleet).await(), rollouts.all()))
                            .filter(made -> !made.closedNodes().isEmpty()
                                    && made.pendingRestarts().size() == 2);
                });
                JsonNode json = Wire.JSON.readTree(Wire.pretty(ReportJson.of(report)));
                assertThat(Stream.of(
                                        "/closedNodes/0/reason",
                                        "/pendingRestarts/1/node",
                                        "/silentNodes/0/node",
                                        "/unknowns/0/node",
                                        "/capacity/nodes",
                                        "/capacity/before/jobs")
                                .map(path -> json.at(path).asText()))
                        .containsExactly("bad disk", "wn002", "wn003", "wn002", "1", "null");
                assertThat(json.at("/unfinishedRollouts")).hasSize(1);
                assertThat(ReportText.markdown("Report", report))
                        .contains(
                                "2 of 3 nodes answered",
                                "bad disk",
                                "| wn002 | capacity: its agent is too old",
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
