package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.Finding;

/** Protecting the node. The guest has about 2,750 MiB available. */
abstract class NodeScenarios extends LabTest {
    NodeScenarios(SharedGuest shared) {
        super(shared);
    }

    @Test
    void softLetsJobsOverrunUntilTheNodeIsShortAndThenHoldsTheFurthestOver() {
        given(NO_LIMITS, "'mode':'soft'");
        List<LabJob> jobs = pool.start(
                Pool.Spec.of("alice", 1280, "anon 1200 0 sleep 600"),
                Pool.Spec.of("alice", 128, "anon 300 0 sleep 600"),
                Pool.Spec.of("bob", 128, "anon 500 0 await " + AT + "go anon 3000 0 sleep 600"));
        awaitUsed(jobs.get(0), 1200);
        awaitUsed(jobs.get(2), 500);
        assertThat(jobs).allMatch(LabJob::undisturbed);
        pool.signal("go");
        LabJob.Hold hold = jobs.get(2).awaitHold(120);
        assertThat(hold.code()).isEqualTo(LabJob.HELD_BY_POLICY);
        assertThat(hold.reason()).contains("the limit is 128 MiB, and the node ran short of memory");
        assertThat(jobs.subList(0, 2)).allMatch(LabJob::undisturbed);
        assertThat(recorded("oom.")).isEmpty();
    }

    @Test
    void whenTheNodeCannotWaitTheKernelTakesThatJobAlone() {
        given(NO_LIMITS, "'mode':'soft','nodeReserve':800");
        List<LabJob> jobs = pool.start(
                Pool.Spec.of("alice", 1024, "anon 900 0 sleep 600"),
                Pool.Spec.of("bob", 128, "child anon 900 0 sleep 600"));
        jobs.forEach(agent::slot);
        awaitUsed(jobs.get(0), 900);
        awaitUsed(jobs.get(1), 900);
        guest.run("pkill -STOP -x condor_startd; systemd-run -q --unit lab-squid job anon 700 0 sleep 600");
        assertThat(awaitRecorded("action.fallback", 60).summary())
                .contains("job " + jobs.get(1).id(), "could not wait");
        assertThat(awaitRecorded("oom.", 60).kind()).isEqualTo("oom.job-limit");
        guest.run("pkill -CONT -x condor_startd");
        assertThat(jobs.get(1).awaitHold(90).code()).isEqualTo(LabJob.HELD_FOR_OOM);
        assertThat(jobs.get(0).undisturbed()).isTrue();
    }

    @Test
    @RunsOn(Layout.V2)
    void jobsWithinTheirLimitsAreRequeuedOnlyWhenTheSiteAsks() {
        given(NO_LIMITS, "'mode':'soft','nodeReserve':800");
        LabJob older = pool.start("alice", 512, "anon 400 0 sleep 600");
        LabJob younger = pool.start("bob", 512, "anon 450 0 sleep 600");
        awaitUsed(younger, 450);
        guest.run("systemd-run -q --unit lab-squid job anon 1250 0 sleep 600");
        agent.awaitOpen("node.low-memory", 60);
        Await.pause(5000);
        assertThat(recorded("action.")).extracting(Finding::kind).isSubsetOf("action.checked");

        agent.policy("'mode':'soft','nodeReserve':800,'requeueWhenShort':true");
        assertThat(awaitRecorded("action.requeue", 30).jobId()).isEqualTo(younger.id());
        awaitRecorded("action.ended", 90);
        guest.run("systemctl stop lab-squid");
        Await.until("the job to start again", 120, () -> younger.starts() > 1);
        assertThat(younger.hold()).isEmpty();
        assertThat(younger.completed()).isFalse();
        assertThat(older.undisturbed()).isTrue();
    }
}
