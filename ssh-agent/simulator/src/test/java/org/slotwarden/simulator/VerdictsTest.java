package org.slotwarden.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.daemon.act.Repairer;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.FixPlan;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.simulator.model.ModelHang;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;

/** Kills and hangs that the kernel's OOM killer at a job's limit has no part in, and their fixes. */
class VerdictsTest {
    private final Rig rig = new Rig(NodeSetup.of(32 * GIB));

    private ModelJob running(String owner, long usedMiB) {
        ModelJob job = rig.start(Workload.of(owner, usedMiB + 1000, usedMiB, 4000));
        rig.time.pass(10_000);
        return job;
    }

    private FixPlan preview(Fix fix) {
        return rig.admin.ask(new Request.PreviewFix(1, fix), FixPlan.class);
    }

    @Test
    void aKillOnANumaNodeShowsEachNodesFreeMemory() {
        rig.node.kernel().killOnNumaNode(running("alice", 900));
        rig.time.pass(5000);
        assertThat(rig.open("oom.numa").summary())
                .contains("of job 1.0", "43 MiB on NUMA node 1", "16,384 MiB on NUMA node 0");
    }

    @Test
    void aKillBySystemdOomdNamesItsJobAndNotTheSlotsNext() {
        running("carol", 100);
        rig.node.kernel().killBySystemdOomd(running("alice", 900));
        rig.start(Workload.of("bob", 256, 100, 100));
        rig.time.pass(5000);
        assertThat(rig.findings("oom."))
                .extracting(Finding::kind, Finding::jobId)
                .containsExactly(tuple("oom.userspace", "2.0"));
        assertThat(rig.open("oom.userspace").ownerNote())
                .contains("systemd-oomd", "900 MiB of the 1,900 MiB", "Completed");
    }

    @Test
    void aKillByEarlyoomNamesAJobThatIsYoungerThanTheLastSweep() {
        rig.node.kernel().logAs("earlyoom", "mem avail: 30000 of 32000 MiB");
        rig.time.pass(3000);
        rig.node.kernel().killByEarlyoom(running("alice", 30_000));
        rig.time.pass(5000);
        assertThat(rig.open("oom.userspace").summary()).contains("earlyoom killed process", "of job 1.0");
    }

    @Test
    void ofTheLastBootsKillsOnlyThoseThatWereNotRecordedAreReportedOnce() {
        rig.node.kernel().killFilledBy(running("alice", 100), "sock");
        ModelJob unseen = running("bob", 100);
        rig.kill();
        rig.node.kernel().killOnNumaNode(unseen);
        rig.node.kernel().rotateLog();
        for (int starts = 0; starts < 2; starts++) {
            rig.restart();
            rig.time.pass(30_000);
        }
        assertThat(rig.findings("oom."))
                .extracting(Finding::kind, finding -> finding.summary().contains("before the node's last reboot"))
                .containsExactly(tuple("oom.job-limit", false), tuple("oom.numa", true));
    }

    @Test
    void servicesThatHangAreIncidentsOfTheirOwn() {
        rig.node.kernel().hangService("condor_startd", ModelHang.NFS);
        rig.node.kernel().hangService("node_exporter", ModelHang.NFS);
        rig.time.pass(120_000);
        assertThat(rig.findings("stuck."))
                .extracting(
                        finding -> finding.evidence().get("process"),
                        finding -> finding.evidence().get("server"))
                .containsExactly(
                        tuple("condor_startd", "nfs01.example.org"), tuple("node_exporter", "nfs01.example.org"));
    }

    @Test
    void anAbortNamesTheJobsThatUseTheMountAndNoOther() {
        ModelJob waiting = rig.start(Workload.of("alice", 256, 100, 100).withHangAfterSeconds(5));
        rig.node.kernel().setHang(waiting, ModelHang.CVMFS);
        rig.node.kernel().setHang(running("bob", 100), ModelHang.CVMFS);
        running("carol", 100);
        rig.time.pass(60_000);
        Fix abort = rig.open("stuck.filesystem").fix();
        assertThat(preview(abort).warnings().get(0)).contains("1.0", "2.0").doesNotContain("3.0");
        assertThat(waiting.fate()).isNull();
        assertThat(rig.admin
                        .ask(new Request.ApplyFix(1, Fix.of("abort-fuse", "", "../7"), "", "tester"))
                        .error())
                .contains("no open finding");
        rig.fix(abort);
        rig.time.pass(30_000);
        assertThat(rig.findings("action.checked"))
                .extracting(Finding::summary)
                .singleElement()
                .asString()
                .contains("has cleared");
    }

    private Finding reserveAfter(long spikeMillis, long afterBytes) {
        rig.node.kernel().setService("squid.service", GIB);
        rig.time.pass(600_000);
        rig.node.kernel().setService("squid.service", 20 * GIB);
        rig.time.pass(spikeMillis);
        rig.node.kernel().setService("squid.service", afterBytes);
        rig.time.pass(60_000);
        return rig.open("node.reserve-too-small");
    }

    @ParameterizedTest
    @CsvSource({"30, 1, cap-service", "30, 20, set-knobs", "900, 1, set-knobs"})
    void onlyASpikeThatHasPassedIsOfferedACap(long seconds, long afterGiB, String action) {
        assertThat(reserveAfter(seconds * 1000, afterGiB * GIB).fix().action()).isEqualTo(action);
    }

    @Test
    void aCapShrinksTheReserveOutlastsABootAndIsUndone() throws IOException {
        Finding spike = reserveAfter(30_000, GIB);
        assertThat(spike.remedy()).startsWith("Cap squid.service at 2,048 MiB. A reserve of 2,560 MiB is then enough.");
        rig.fix(spike.fix());
        rig.time.pass(60_000);
        Repairer systemd = rig.node.access(null).repairer();
        assertThat(systemd.serviceLimit("squid.service").bytes()).isEqualTo(2 * GIB);
        assertThat(rig.open("node.reserve-too-small").fix().knobs()).containsEntry("RESERVED_MEMORY", "2560");

        rig.kill();
        systemd.limitService("squid.service", new Limit(30 * GIB));
        String stored = new String(rig.node.state().read("caps.json").orElseThrow(), UTF_8);
        rig.node
                .state()
                .replace("caps.json", stored.replace("simulated", "earlier").getBytes(UTF_8));
        rig.restart();
        rig.time.pass(60_000);
        assertThat(systemd.serviceLimit("squid.service").bytes()).isEqualTo(2 * GIB);

        rig.fix(rig.open("node.service-capped").fix());
        rig.time.pass(60_000);
        assertThat(systemd.serviceLimit("squid.service").bytes()).isEqualTo(30 * GIB);
        assertThat(rig.open("node.reserve-too-small").fix().action()).isEqualTo("cap-service");
    }

    @ParameterizedTest
    @CsvSource({
        "condor.service, 2048M, cannot be capped",
        "--root=x.service, 2048M, cannot be capped",
        "autofs.service, 2048M, serves mounts that jobs may use",
        "none.service, 2048M, is not running",
        "squid.service, 2G, must be in MiB"
    })
    void aBadCapIsRefused(String unit, String size, String error) {
        assertThat(rig.admin
                        .ask(new Request.ApplyFix(
                                1, new Fix("cap-service", null, unit, Map.of("MemoryMax", size)), "", "tester"))
                        .error())
                .contains(error);
    }

    @Test
    void aCapThatFailedIsNotSetAtTheNextBoot() throws IOException {
        Fix cap = reserveAfter(30_000, GIB).fix();
        rig.node.kernel().setSystemdRefuses(true);
        assertThat(rig.admin.ask(new Request.ApplyFix(1, cap, "", "tester")).error())
                .contains("timed out");
        assertThat(new String(rig.node.state().read("caps.json").orElseThrow(), UTF_8))
                .doesNotContain("squid");
        rig.node.kernel().setSystemdRefuses(false);

        // As the first release stored a cap that had failed.
        rig.kill();
        rig.node
                .state()
                .replace(
                        "caps.json",
                        "{'format':1,'value':[{'unit':'squid.service','bytes':2147483648,'before':'unlimited','bootId':'earlier','problem':'it has no limit'}]}"
                                .replace('\'', '"')
                                .getBytes(UTF_8));
        rig.restart();
        rig.time.pass(400_000);

        assertThat(rig.node.access(null).repairer().serviceLimit("squid.service"))
                .isEqualTo(Limit.UNLIMITED);
        assertThat(rig.open("node.service-capped").summary()).endsWith("it was never seen to take effect.");
    }

    @Test
    void aSurveyThatNeverEndsIsAFindingWhileSamplesGoOn() {
        rig.time.stall("survey", 600_000);
        rig.time.pass(170_000);
        assertThat(rig.findings("agent.")).isEmpty();
        rig.time.pass(60_000);
        assertThat(rig.open("agent.survey-stuck").summary()).contains("survey of the node's processes");
    }
}
