package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** What happens to a node in the course of its upkeep must not disturb the agent. */
abstract class UpkeepScenarios extends LabTest {
    UpkeepScenarios(SharedGuest shared) {
        super(shared);
    }

    @Test
    void aRebootRaisesNoAlarmAndTheStartdComesUpReadyToHold() {
        given(NO_LIMITS, "'mode':'hard'");
        guest.run("sync");
        guest.cutPower();

        LabJob job = ready("alice", 128, "anon 400 100 sleep 600");
        pool.signal("go");
        assertThat(job.awaitHold(120).code()).isEqualTo(LabJob.HELD_BY_POLICY);
        assertThat(recorded("agent.")).isEmpty();
    }

    /** This machine's JDK has another version than the guest's Java, so its helper stands in for an update's. */
    @Test
    void anUpdateOfJavaDoesNotStopTheAgentFromRunningPrograms() {
        given(NO_LIMITS, "'mode':'hard'");
        String pid = guest.run("systemctl show -P MainPID slotwarden-agent");
        String helper = guest.run("dirname $(dirname $(readlink /proc/" + pid + "/exe))") + "/lib/jspawnhelper";
        guest.run("mv " + helper + " /root/helper");
        try {
            guest.upload(Path.of(System.getProperty("java.home"), "lib", "jspawnhelper"), helper);
            guest.run("chmod 755 " + helper);
            LabJob job = ready("alice", 128, "anon 400 100 sleep 600");
            pool.signal("go");

            assertThat(job.awaitHold(60).code()).isEqualTo(LabJob.HELD_BY_POLICY);
            // The watchdog allows 45 s.
            Await.pause(30_000);
            assertThat(guest.run("systemctl show -P MainPID slotwarden-agent")).isEqualTo(pid);
        } finally {
            guest.run("mv /root/helper " + helper);
        }
    }

    @Test
    void aStartdWithANameOfItsOwnIsAskedWithoutTheCollector() {
        given(NO_LIMITS, "'mode':'hard'");
        pool.restartStartd("STARTD_NAME = batch", "regexp(\"batch\", Name)");
        try {
            LabJob job = pool.start("alice", 128, "await " + AT + "go anon 400 100 sleep 600");
            guest.run("pkill -STOP -x condor_collecto; systemctl restart slotwarden-agent");
            assertThat(agent.slot(job).name()).isEqualTo("slot1_1");

            guest.run("pkill -CONT -x condor_collecto");
            pool.signal("go");
            assertThat(job.awaitHold(120).code()).isEqualTo(LabJob.HELD_BY_POLICY);
        } finally {
            guest.run("pkill -CONT -x condor_collecto; true");
            pool.clear();
            pool.restartStartd("", "!regexp(\"batch\", Name)");
        }
    }
}
