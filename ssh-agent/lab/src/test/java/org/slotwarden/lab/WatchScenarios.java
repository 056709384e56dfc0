package org.slotwarden.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.wire.Wire;

/** What a fresh agent sees, and its commands. */
abstract class WatchScenarios extends LabTest {
    WatchScenarios(SharedGuest shared) {
        super(shared);
    }

    @Test
    void theCommandsDescribeTheNodeAndACaptureReadsTheSame() throws IOException {
        given("", "'mode':'observe'");
        List<LabJob> jobs = pool.start(
                Pool.Spec.of("alice", 256, "name a)b anon 100 0 sleep 600").with("environment = SECRET=hunter2"),
                Pool.Spec.of("bob", 256, "shm 120 report " + AT + "done sleep 600"));
        pool.numbers("done", 60);
        awaitUsed(jobs.get(0), 100);
        guest.run("slotwarden-agent capture /root/now.tar.gz");
        for (String source : List.of("", "/root/now.tar.gz")) {
            NodeReport report = Wire.read(
                    guest.run("slotwarden-agent inspect --json " + source).getBytes(UTF_8), NodeReport.class);
            assertThat(report.cgroupVersion()).isEqualTo(layout().pick(2, 1));
            assertThat(report.slots())
                    .extracting(
                            SlotReport::jobId,
                            SlotReport::owner,
                            slot -> Math.round(slot.usedBytes() / 10.0 / MIB) * 10,
                            slot -> slot.processes().get(0).name())
                    .containsExactlyInAnyOrder(
                            tuple(jobs.get(0).id(), "alice@wn001.example.org", 100L, "a)b"),
                            tuple(jobs.get(1).id(), "bob@wn001.example.org", 120L, "job"));
        }
        assertThat(guest.run("zcat /root/now.tar.gz | grep -ac -e hunter2 -e ClaimId -e /usr/local/bin/job || true"))
                .isEqualTo("0");
        assertThat(guest.run("slotwarden-agent doctor")).endsWith("Nothing to fix.");
        assertThat(jobs.get(0).kernelLimitBytes()).isEqualTo(256 * MIB);
    }

    @Test
    @RunsOn(Layout.V2)
    void theSocketsGroupsDecideWhoMayChangeThings() {
        given("", "'mode':'observe'");
        guest.run("useradd watcher -G slotwarden && useradd chief -G slotwarden-admin");
        assertThat(guest.run("runuser -u watcher -- slotwarden-agent policy set mode=hard 2>&1; echo status $?"))
                .contains("watcher may watch this node but not change it")
                .endsWith("status 1");
        assertThat(
                        guest.run(
                                "echo '{\"type\":\"set-policy\",\"id\":7,\"changes\":{\"factor\":2},\"operator\":\"someone\"}' | runuser -u chief -- slotwarden-agent attach"))
                .contains("\"admin\":true", "\"id\":7", "\"factor\":2.0");
        assertThat(agent.events(0)).extracting(Event::actor).contains(new Actor("chief", "someone"));
    }

    @Test
    void killsAtAStartAndWhileTheAgentWasDownNameTheirJobsOnce() {
        given("", "'mode':'observe'");
        // Without condor_status, the run cannot be named before its kill.
        guest.run("chmod -x /usr/bin/condor_status");
        LabJob early;
        try {
            early = pool.start("bob", 128, "anon 400 0 sleep 600");
            early.awaitHold(60);
        } finally {
            guest.run("chmod +x /usr/bin/condor_status");
        }
        awaitRecorded("oom.", 40);

        guest.run("systemctl stop slotwarden-agent");
        LabJob missed = pool.start("alice", 128, "anon 400 0 sleep 600");
        missed.awaitHold(90);
        LabJob next = pool.start("bob", 128, "sleep 600");
        guest.run(
                "echo '<3>Out of memory: Killed process 1 (forged) total-vm:1kB, anon-rss:1kB, file-rss:0kB, shmem-rss:0kB' >/dev/kmsg");
        guest.run("systemctl start slotwarden-agent");
        agent.slot(next);
        Await.until("the second kill", 40, () -> recorded("oom.").size() > 1);
        guest.run("systemctl restart slotwarden-agent");
        agent.slot(next);
        assertThat(recorded("oom."))
                .extracting(Finding::kind, Finding::jobId, Finding::owner)
                .containsExactly(
                        tuple("oom.job-limit", early.id(), "bob@wn001.example.org"),
                        tuple("oom.job-limit", missed.id(), "alice@wn001.example.org"));
        assertThat(guest.run("slotwarden-agent incidents --json | grep victimCgroup | tail -n 1"))
                .contains("\"kind\":\"oom.job-limit\"");
    }
}
