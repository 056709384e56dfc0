package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.Finding;

/** The agent stopped, restarted, killed, or out of disk. */
abstract class FailSafeScenarios extends LabTest {
    FailSafeScenarios(SharedGuest shared) {
        super(shared);
    }

    @Test
    void aRestartRestoresNothingAndAStopRestoresWhatFits() {
        given("", "'mode':'hard','allowance':256");
        List<LabJob> jobs = pool.start(
                Pool.Spec.of("alice", 256, "write data 400 report " + AT + "cached sleep 600"),
                Pool.Spec.of("alice", 256, "anon 350 100 sleep 600"),
                Pool.Spec.of("bob", 256, "anon 243 0 await " + AT + "go dirty /slow/data 300 sleep 600"));
        pool.numbers("cached", 120);
        awaitUsed(jobs.get(1), 350);
        guest.run("dpkg -i /root/agent.deb");
        assertThat(jobs.get(0).stat("file", "total_cache"))
                .as("cache after an upgrade")
                .isGreaterThan(390 * MIB);
        assertThat(jobs.get(0).kernelLimitBytes()).isGreaterThan(900 * MIB);

        jobs.forEach(agent::slot);
        pool.signal("go");
        // On v2 the kernel sends pages on their way early, so most are under writeback and not dirty.
        Await.until("a write backlog", 60, () -> agent.slot(jobs.get(2)).dirtyBytes() > 8 * MIB);
        guest.run("systemctl stop slotwarden-agent");
        assertThat(jobs.get(0).kernelLimitBytes()).isEqualTo(256 * MIB);
        assertThat(jobs.get(1).kernelLimitBytes())
                .as("the ceiling of a job that does not fit")
                .isBetween(512 * MIB, 700 * MIB);
        assertThat(guest.run("condor_config_val -startd PREEMPT")).doesNotContain("slotwarden");
        Await.pause(10_000);
        assertThat(jobs).allMatch(LabJob::undisturbed);
        guest.run("systemctl start slotwarden-agent");
        assertThat(recorded("action.ceiling-kept"))
                .extracting(Finding::jobId)
                .contains(jobs.get(1).id())
                .doesNotContain(jobs.get(0).id());
    }

    @Test
    void afterKillNineEveryJobIsThawedAndKeepsItsCeiling() {
        given(NO_LIMITS, "'mode':'hard'");
        LabJob job = pool.start("alice", 128, "anon 50 0 sleep 600");
        agent.act(agent.slot(job).runId(), "freeze", null, null);
        assertThat(job.frozen()).isTrue();
        // Held back from restarting, so that the thaw is the unit's doing and not a new agent's.
        guest.run("chmod -x /usr/bin/slotwarden-agent; kill -9 $(systemctl show -P MainPID slotwarden-agent)");
        try {
            Await.until("the thaw", 10, () -> !job.frozen());
            assertThat(job.kernelLimitBytes()).isBetween(128 * MIB, 300 * MIB);
        } finally {
            guest.run("chmod +x /usr/bin/slotwarden-agent");
        }
        Await.until("the agent to be back", 120, agent::answers);
        agent.policy("'mode':'observe'");
        Await.until(
                "the new agent to restore what the old one recorded",
                60,
                () -> job.kernelLimitBytes() == Long.MAX_VALUE);
        assertThat(job.undisturbed()).isTrue();
    }

    @Test
    @RunsOn(Layout.V2)
    void holdsGoOnThroughARestartAndACrash() {
        given(NO_LIMITS, "'mode':'hard'");
        List<LabJob> jobs = pool.start(
                Collections.nCopies(3, Pool.Spec.of("alice", 128, "await " + AT + "go anon 900 100 sleep 600"))
                        .toArray(Pool.Spec[]::new));
        jobs.forEach(agent::slot);
        guest.run("pkill -STOP -x condor_startd");
        pool.signal("go");
        Await.until("the holds to begin", 60, () -> recorded("action.hold").size() == jobs.size());

        guest.run("systemctl restart slotwarden-agent; kill -9 $(systemctl show -P MainPID slotwarden-agent)");
        Await.until("the agent to be back", 120, agent::answers);
        assertThat(jobs).allMatch(job -> job.frozen() && job.stat("anon", "total_rss") < 180 * MIB);
        guest.run("pkill -CONT -x condor_startd");

        for (LabJob job : jobs) assertThat(job.awaitHold(90).code()).isEqualTo(LabJob.HELD_BY_POLICY);
        assertThat(recorded("action.hold")).hasSameSizeAs(jobs);
        assertThat(recorded("action.abandoned")).isEmpty();
        assertThat(recorded("oom.")).isEmpty();
    }

    @Test
    void aHoldThatNoAgentTakesUpIsThawedInTime() {
        given(NO_LIMITS, "'mode':'hard','holdTimeoutSeconds':10");
        LabJob job = ready("alice", 128, "anon 150 100 sleep 600");
        guest.run("pkill -STOP -x condor_startd");
        pool.signal("go");
        guest.run("""
                for n in $(seq 300); do ls /run/slotwarden/frozen/*.until && break; sleep 0.1; done
                chmod -x /usr/bin/slotwarden-agent; kill -9 $(systemctl show -P MainPID slotwarden-agent)""");
        try {
            Await.pause(10_000);
            assertThat(job.frozen()).isTrue();
            Await.until("the timer's thaw", 60, () -> !job.frozen());
        } finally {
            guest.run("chmod +x /usr/bin/slotwarden-agent; pkill -CONT -x condor_startd");
        }
        Await.until("the agent to be back", 120, agent::answers);
    }

    @Test
    @RunsOn(Layout.V2)
    void aHungAgentIsReplacedByTheWatchdog() {
        given("", "'mode':'hard'");
        String pid = guest.run("systemctl show -P MainPID slotwarden-agent");
        guest.run("kill -STOP " + pid);
        Await.until(
                "a new agent",
                180,
                () -> !guest.succeeds("kill -0 " + pid) && guest.succeeds("systemctl is-active slotwarden-agent"));
        assertThat(agent.report().mode()).isEqualTo("hard");
    }

    @Test
    @RunsOn(Layout.V2)
    void jobsAreHeldWhileTheDiskIsFull() {
        given(NO_LIMITS, "'mode':'hard'");
        guest.run("""
                systemctl stop slotwarden-agent && cp -a /var/lib/slotwarden /root/state && mount -t tmpfs -o size=4m,mode=700 tmpfs /var/lib/slotwarden &&
                cp -a /root/state/. /var/lib/slotwarden && rm -r /root/state && ! cat /dev/zero >/var/lib/slotwarden/filler && systemctl start slotwarden-agent""");
        try {
            LabJob job = ready("alice", 128, "anon 400 100 sleep 600");
            pool.signal("go");
            assertThat(job.awaitHold(90).code()).isEqualTo(LabJob.HELD_BY_POLICY);
            awaitRecorded("agent.journal-unwritable", 30);
            guest.run("rm /var/lib/slotwarden/filler");
            Await.until(
                    "the journal to catch up",
                    60,
                    () -> guest.succeeds("grep -q 'Holding job " + job.id() + "' /var/lib/slotwarden/journal.jsonl"));
        } finally {
            guest.run("systemctl stop slotwarden-agent; umount /var/lib/slotwarden");
        }
    }
}
