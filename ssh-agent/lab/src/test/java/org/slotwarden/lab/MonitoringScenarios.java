package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.wire.Wire;

/** What others learn of a node with no console open, and what an agent sees that only looks. */
abstract class MonitoringScenarios extends LabTest {
    private static final String SCRAPE = "curl -sS http://127.0.0.1:9100/metrics";
    /** Finds the ad that the console reads. */
    private static final String NODE_AD = "condor_status -constraint 'SlotID == 1 && DynamicSlot isnt true'";

    MonitoringScenarios(SharedGuest shared) {
        super(shared);
    }

    @Test
    @RunsOn(Layout.NEXT)
    void aNewFindingReachesTheCollectorBeforeTheStartdsNextUpdate() {
        given(NO_LIMITS + "\nUPDATE_INTERVAL = 3600", "'mode':'observe','htcondor':{'PUBLISH_HEALTH':true}");
        try {
            ready("alice", 128, "anon 200 0 sleep 900");
            // Lets the updates that the job's start causes go by.
            Await.pause(15_000);
            pool.signal("go");
            agent.awaitOpen("job.over-limit", 120);
            Await.until(
                    "the finding in the collector",
                    100,
                    () -> guest.run(NODE_AD + " -af SlotwardenKinds").contains("job.over-limit"));
        } finally {
            agent.policy("");
        }
    }

    @Test
    @RunsOn(Layout.V2)
    void healthReachesTheCollectorBesideTheSitesOwnCronJobOnlyWhenAskedFor() {
        given("""
        STARTD_CRON_JOBLIST = site
        STARTD_CRON_site_EXECUTABLE = /bin/echo
        STARTD_CRON_site_ARGS = SiteOwn=7
        STARTD_CRON_site_PERIOD = 30""", "'mode':'observe'");
        assertThat(guest.run("condor_config_val -startd STARTD_CRON_JOBLIST")).isEqualTo("site");
        try {
            agent.policy("'mode':'soft','htcondor':{'PUBLISH_HEALTH':true}");
            String query = NODE_AD
                    + " -af SlotwardenMode SiteOwn 'time() - SlotwardenAt < 180' 'SlotwardenAvailableMiB < SlotwardenTotalMiB'";
            Await.until(
                    "the attributes in the collector",
                    200,
                    () -> guest.run(query).equals("soft 7 true true"));
            assertThat(guest.run("slotwarden-agent policy knobs")).containsPattern("PUBLISH_HEALTH.*in force");
        } catch (AssertionError failure) {
            throw new AssertionError(
                    guest.run(
                            "condor_status -af:h Name State 'time() - LastHeardFrom' SlotwardenMode SiteOwn SlotwardenAt;"
                                    + " cat /run/slotwarden/health.ad || true"),
                    failure);
        } finally {
            agent.policy("");
        }
        Await.until(
                "the job to be taken out",
                90,
                () -> guest.run("condor_config_val -startd STARTD_CRON_JOBLIST").equals("site"));
    }

    @Test
    @RunsOn(Layout.V2)
    void nodeExporterServesMetricsThatPromtoolPassesAndCheckAgrees() throws URISyntaxException {
        given(NO_LIMITS, "'mode':'observe'");
        guest.run(
                "systemd-run -q --unit lab-exporter --uid prometheus prometheus-node-exporter --web.listen-address 127.0.0.1:9100 --collector.disable-defaults --collector.textfile");
        guest.run("echo kept >" + AT + "precious; ln -sf " + AT
                + "precious /var/lib/prometheus/node-exporter/.slotwarden.prom.new");
        pool.start("alice", 128, "anon 200 0 sleep 900");
        agent.awaitOpen("job.over-limit", 120);

        String metrics = Await.value(
                "the finding in the metrics",
                90,
                () -> Optional.of(guest.run(SCRAPE + " || true"))
                        .filter(text -> text.contains("slotwarden_findings{kind=\"job.over-limit\"")));
        assertThat(metrics)
                .contains(
                        "node_textfile_scrape_error 0",
                        "slotwarden_jobs{state=\"over-limit\"} 1",
                        "slotwarden_loop_healthy 1",
                        "slotwarden_jobs_provisioned_bytes 1.34217728e+08")
                .doesNotContain("alice");
        assertThat(guest.run("cat " + AT + "precious")).isEqualTo("kept");
        assertThat(guest.run("promtool check metrics </var/lib/prometheus/node-exporter/slotwarden.prom 2>&1"))
                .isEmpty();
        guest.upload(Path.of(getClass().getResource("/alerts-test.yml").toURI()), AT + "alerts-test.yml");
        assertThat(guest.run("promtool test rules " + AT + "alerts-test.yml")).contains("SUCCESS");

        assertThat(guest.run("slotwarden-agent check; echo $?"))
                .matches("SLOTWARDEN (WARNING - .*\n1|CRITICAL - .*\n2)")
                .contains("| jobs=1 ");
        assertThat(guest.run("runuser -u bob -- slotwarden-agent check; echo $?"))
                .matches("SLOTWARDEN UNKNOWN - bob may not use .*\n3");
        assertThat(guest.run("systemctl stop slotwarden-agent; slotwarden-agent check; echo $?"))
                .matches("SLOTWARDEN CRITICAL - the agent is not running.*\n2");
    }

    @Test
    @RunsOn(Layout.V2)
    void anAgentThatLooksChangesNothingEvenAsRootAndSaysWhatItCannotSee() throws IOException {
        given("", "'mode':'hard','htcondor':{'MAX_JOBS_PER_OWNER':4321}");
        try {
            LabJob job = pool.start("alice", 128, "anon 60 0 sleep 900");
            agent.slot(job);
            awaitUsed(job, 60);
            String files = "cat /etc/slotwarden/htcondor.conf /run/slotwarden/holds.conf";
            String before = guest.run(files);
            String requests =
                    "(sleep 45; echo '{\"type\":\"set-policy\",\"id\":1,\"changes\":{\"mode\":\"hard\"}}'; echo '{\"type\":\"get-report\",\"id\":2}') | ";
            for (String user : List.of("root", "bob")) {
                List<String> lines = guest.run("cd /; " + requests + "runuser -u " + user + " -- slotwarden-agent look")
                        .lines()
                        .toList();
                assertThat(lines.get(1)).contains("may watch this node but not change it");
                NodeReport report = Wire.read(Wire.JSON.readTree(lines.get(2)).get("result"), NodeReport.class);
                assertThat(report.slots()).singleElement().satisfies(slot -> {
                    assertThat(slot.jobId()).isEqualTo(job.id());
                    assertThat(slot.usedBytes()).isBetween(58 * MIB, 70 * MIB);
                });
                assertThat(String.join(" ", report.notes())).contains("runs as " + user);
                assertThat(report.notes().stream()
                                .filter(note -> note.matches("Without root .*|The kernel log cannot be read.*")))
                        .hasSize(user.equals("root") ? 0 : 2);
                // The kernel's log has the kills of earlier scenarios, and in one the whole node ran out.
                assertThat(report.findings())
                        .filteredOn(finding -> !finding.kind().matches("oom\\..*|node\\.reserve-too-small"))
                        .allMatch(finding -> finding.severity() == Severity.ADVICE);
            }
            assertThat(guest.run(files)).isEqualTo(before);
            assertThat(job.undisturbed()).isTrue();
        } finally {
            agent.policy("");
        }
    }
}
