package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.FixPlan;
import org.slotwarden.protocol.wire.Request;

/** Mounts that really hang. Through each, the agent must go on answering, and so must its commands. */
abstract class HangScenarios extends LabTest {
    HangScenarios(SharedGuest shared) {
        super(shared);
    }

    @BeforeEach
    void makeFiles() {
        given("", "'mode':'observe'");
        guest.run("mkdir -p /srv/data /mnt/hung /mnt/sound && chmod 1777 /srv/data && echo text >/srv/data/file");
    }

    private Finding awaitStuck(LabJob job, int seconds) {
        Finding stuck =
                agent.awaitOpen("stuck.filesystem", seconds, finding -> job.id().equals(finding.jobId()));
        guest.run("timeout 200 slotwarden-agent capture /root/hung.tar.gz");
        assertThat(agent.report().slots()).anyMatch(slot -> job.id().equals(slot.jobId()));
        assertThat(recorded("agent.")).isEmpty();
        return stuck;
    }

    @Test
    void anNfsServerThatStopsIsNamedForAJobAndForAService() {
        guest.write("/etc/exports", "/srv/data 127.0.0.1(rw,no_subtree_check,fsid=1)\n");
        // Only NFSv4 needs nfsdcld. When the server stops, it can spin on a broken pipe and starve the guest.
        guest.run("systemctl mask --runtime nfsdcld");
        guest.run("systemctl start nfs-server && mount -t nfs -o vers=3,nolock 127.0.0.1:/srv/data /mnt/hung");
        try {
            LabJob job = ready("alice", 128, "write /mnt/hung/new 1 report " + AT + "written sleep 600");
            guest.run("systemctl stop nfs-server && systemd-run -q --unit lab-monitor stat -f /mnt/hung");
            pool.signal("go");
            Finding stuck = awaitStuck(job, 150);
            assertThat(stuck.summary()).contains("an NFS server (mount /mnt/hung, server 127.0.0.1)");
            assertThat(agent.awaitOpen("stuck.filesystem", 90, finding -> finding.runId() == null)
                            .summary())
                    .contains("(stat)", "an NFS server");
            assertThat(guest.run("slotwarden-agent inspect /root/hung.tar.gz"))
                    .contains("of job " + job.id() + " is in D state, waiting for an NFS server");
            guest.run("systemctl start nfs-server");
            pool.numbers("written", 180);
            agent.awaitResolved(stuck, 60);
        } finally {
            guest.run("systemctl start nfs-server; umount -l /mnt/hung");
            pool.clear();
            guest.run("systemctl stop nfs-server");
        }
    }

    @Test
    void aStuckAutomountIsNamed() {
        guest.write("/etc/auto.master", "/auto /etc/auto.lab\n");
        guest.write("/etc/auto.lab", "data -fstype=bind :/srv/data\n");
        guest.run("systemctl start autofs");
        try {
            LabJob job = ready("alice", 128, "read /auto/data/file sleep 600");
            guest.run("pkill -STOP -x automount");
            pool.signal("go");
            Finding stuck = awaitStuck(job, 150);
            assertThat(stuck.summary()).contains("the automounter");
            guest.run("pkill -CONT -x automount");
            agent.awaitResolved(stuck, 60);
        } finally {
            guest.run("pkill -CONT -x automount; true");
            pool.clear();
            guest.run("systemctl stop autofs");
        }
    }

    @Test
    void afterALazyUnmountOfAHungFuseMountNoOtherIsOfferedForAbort() {
        guest.run(
                "systemd-run -q --unit lab-hung bindfs -f /srv/data /mnt/hung; systemd-run -q --unit lab-sound bindfs -f /srv/data /mnt/sound");
        Await.until("the mounts", 60, () -> guest.succeeds("test -e /mnt/hung/file -a -e /mnt/sound/file"));
        String hung = guest.run("mountpoint -d /mnt/hung").replaceFirst(".*:", "");
        try {
            // A slow daemon always has a request waiting, as a busy one does.
            guest.run(
                    "systemctl kill --signal STOP lab-hung lab-sound; systemd-run -q --unit lab-waiter cat /mnt/hung/file;"
                            + " systemd-run -q --unit lab-busy sh -c 'while :; do timeout -s KILL 5 stat -f /mnt/sound; done'; sleep 3; umount -lc /mnt/hung");
            Predicate<Finding> waiter = finding -> finding.summary().contains("(cat)");
            assertThat(agent.awaitOpen("stuck.filesystem", 240, waiter).summary())
                    .doesNotContain("/mnt/sound");

            guest.run("systemctl kill --signal CONT lab-sound; systemctl stop lab-busy");
            Finding narrowed = agent.awaitOpen(
                    "stuck.filesystem",
                    90,
                    waiter.and(finding -> finding.fix().action().equals("abort-fuse")));
            assertThat(narrowed.fix().target()).isEqualTo(hung);
            agent.fix(narrowed.fix());
            assertThat(guest.run("cat /mnt/sound/file")).isEqualTo("text");
        } finally {
            guest.run(
                    "systemctl kill --signal KILL lab-hung lab-sound; umount -l /mnt/sound; systemctl reset-failed; true");
        }
    }

    @Test
    void aCapSaysWhatSystemdWillDoAndIsRefusedForAUnitThatServesMounts() {
        guest.write("/etc/auto.master", "/auto /etc/auto.lab\n");
        guest.write("/etc/auto.lab", "data -fstype=bind :/srv/data\n");
        guest.run("systemctl start autofs; systemd-run -q --unit lab-files bindfs -f /srv/data /mnt/sound;"
                + " systemd-run -q --unit lab-proxy sh -c 'job name bystander sleep 600 & job anon 20 0 await " + AT
                + "go anon 300 50; wait'");
        Await.until("the mount", 60, () -> guest.succeeds("test -e /mnt/sound/file"));
        try {
            for (String unit : List.of("autofs.service", "lab-files.service"))
                assertThatThrownBy(() -> agent.fix(cap(unit))).hasMessageContaining("serves mounts that jobs may use");
            assertThat(agent.ask(new Request.PreviewFix(1, cap("lab-proxy.service")), FixPlan.class)
                            .warnings()
                            .get(0))
                    .endsWith("systemd then stops the whole service, and does not start it again.");

            agent.fix(cap("lab-proxy.service"));
            pool.signal("go");
            Await.until(
                    "the whole service to stop",
                    60,
                    () -> guest.succeeds("systemctl is-failed lab-proxy && ! pgrep -x bystander"));
            agent.fix(cap("lab-proxy.service").undo());
        } finally {
            guest.run("systemctl stop autofs lab-files; umount -l /mnt/sound; systemctl reset-failed; true");
        }
    }

    private static Fix cap(String unit) {
        return new Fix("cap-service", null, unit, Map.of("MemoryMax", "128M"));
    }

    @Test
    void aHungFuseDaemonIsNamedAndItsAbortFreesTheJobThatWaits() {
        guest.run(
                "systemd-run -q --unit lab-hung bindfs -f /srv/data /mnt/hung; systemd-run -q --unit lab-sound bindfs -f /srv/data /mnt/sound");
        Await.until("the mounts", 60, () -> guest.succeeds("test -e /mnt/hung/file -a -e /mnt/sound/file"));
        try {
            List<LabJob> jobs = pool.start(
                    Pool.Spec.of("alice", 128, "await " + AT + "go read /mnt/hung/file sleep 600"),
                    Pool.Spec.of("bob", 128, "track /mnt/hung/one report " + AT + "one sleep 900"),
                    Pool.Spec.of("bob", 128, "track /mnt/sound/other report " + AT + "other sleep 900"));
            pool.numbers("one", 60);
            pool.numbers("other", 60);
            guest.run("systemctl kill --signal STOP lab-hung");
            pool.signal("go");
            Finding stuck = awaitStuck(jobs.get(0), 240);
            assertThat(stuck.summary()).contains("FUSE", "(mount /mnt/hung)");
            assertThat(agent.ask(new Request.PreviewFix(1, stuck.fix()), FixPlan.class)
                            .warnings()
                            .get(0))
                    .contains(jobs.get(0).id(), jobs.get(1).id())
                    .doesNotContain(jobs.get(2).id());
            assertThat(agent.fix(stuck.fix())).startsWith("Aborted the FUSE connection of /mnt/hung");
            Await.until("the job to fail", 90, jobs.get(0)::completed);
            agent.awaitResolved(stuck, 60);
            assertThat(guest.run("cat /mnt/sound/file")).isEqualTo("text");
            assertThat(jobs.get(2).undisturbed()).isTrue();
        } finally {
            guest.run(
                    "systemctl kill --signal KILL lab-hung lab-sound; umount -l /mnt/hung /mnt/sound; systemctl stop lab-hung lab-sound; systemctl reset-failed; true");
        }
    }
}
