package org.slotwarden.app.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.io.IOException;
import java.util.Comparator;
import java.util.Map;
import javafx.scene.control.Hyperlink;
import javafx.scene.layout.Region;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;
import org.slotwarden.app.fleet.AgentKind;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.rollout.SimulatedPool;
import org.slotwarden.lab.Await;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.wire.Wire;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.ModelKernel;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;

/** A job's owner has written, and the operator types its id. */
@Timeout(200)
class JobWindowTest {
    private static SimulatedPool pool;
    private static Ui ui;

    @BeforeAll
    static void open() throws Exception {
        pool = new SimulatedPool(Map.of(
                "wn001", NodeSetup.of(8 * GIB).running("23.9.6", 2),
                "wn002", NodeSetup.of(8 * GIB),
                "submit01", NodeSetup.of(8 * GIB).with("DAEMON_LIST", "MASTER SCHEDD")));
        pool.nodes.get("submit01").schedd().submitTo(pool.nodes.get("wn001").kernel());
        ui = new Ui(prompter -> pool.open(pool.route()));
        ui.awaitText("3/3 connected");
        Await.until("the schedd", 60, () -> node("submit01").roster().health().schedd() != null);
    }

    private static NodeState node(String name) {
        return ui.workspace.fleet().node(name).orElseThrow();
    }

    @AfterEach
    void tidy(TestInfo test) throws IOException {

        ui.tidy(test);
    }

    @AfterAll
    static void close() throws Exception {
        ui.close();
    }

    @Test
    void aJobThatHasEndedKeepsEveryVerdictAndIsReleasedBesideThem() throws IOException {
        ModelKernel kernel = pool.nodes.get("wn001").kernel();
        ModelJob job;
        synchronized (kernel) {
            // The startd's first word on it must have the full cache: its next comes minutes later.
            job = kernel.start(Workload.of("alice", 512, 50, 500).withCacheMiB(2000), "7.0");
            kernel.age(job, 5000);
        }
        pool.passUntilTrue(
                "the blame",
                () -> node("wn001").findings(null).stream()
                        .anyMatch(finding -> finding.is(FindingKind.JOB_CACHE_BLAMED)));
        kernel.resize(job, GIB);
        ui.awaitEvent("oom.job-limit", 30);
        Await.until("its end", 30, () -> node("wn001").roster().runs().isEmpty());

        ui.filter("7.0");

        ui.awaitText("Killed by the kernel");
        ui.awaitText("Only 50 MiB is the job's own; the rest is page cache");
        ui.awaitText("HoldReason (code 34): Job has gone over cgroup memory limit of 512 megabytes.");
        ui.screenshot("job-held");
        Ui.run(() -> ui.find("#details", Region.class).lookupAll(".hyperlink").stream()
                .map(Hyperlink.class::cast)
                .filter(link -> link.getText().equals("Copy note for the owner"))
                .max(Comparator.comparingDouble(link -> link.localToScene(0, 0).getY()))
                .orElseThrow()
                .fire());
        assertThat(Ui.clipboard()).contains("includes files that the node has cached");

        ui.press("Release job 7.0…");
        ui.awaitText("Release job 7.0 of alice. It is held for: Job has gone over");
        ui.screenshot("job-release");
        ui.click("#confirm");
        ui.awaitText("HTCondor says: idle · submit01");
        assertThat(ui.shows("Release job 7.0…")).isFalse();
    }

    @Test
    void aJobOfAnotherScheddGetsNoStateAndAnOlderAgentIsOnlyWatched() {
        pool.nodes.get("wn002").kernel().start(Workload.of("bob", 512, 50, 500), "8.0");
        Await.until(
                "its run",
                30,
                () -> node("wn002").roster().runs().values().stream().anyMatch(run -> run.jobId() != null));

        ui.filter("8.0");
        ui.awaitText("It is not in the queue or the recent history of submit01.");

        pool.runRelease(ui.workspace.fleet(), "submit01", "0.1.0");
        ui.filter("");
        ui.awaitText("Select a node or a slot");
        ui.filter("8.0");
        ui.awaitText("submit01: " + AgentKind.OUTDATED);
        ui.awaitText("Cannot tell its state in the queue");
        ui.awaitText("Still running");

        ui.filter("");
        ui.command("go to submit01");
        ui.awaitText("Upgrade the agent…");
        assertThatThrownBy(() -> ui.workspace.fleet().toChange("submit01").join())
                .hasMessageContaining(AgentKind.OUTDATED);
        pool.runRelease(ui.workspace.fleet(), "submit01", Wire.RELEASE);
    }
}
