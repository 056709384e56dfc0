package org.slotwarden.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.Incident;
import org.slotwarden.protocol.model.JobState;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.Workload;

/** One job, as a submit node's agent tells of it and releases it. */
class JobStateTest {
    private final Rig rig = new Rig(true);

    @BeforeEach
    void submitHere() {
        rig.node.schedd().submitTo(rig.node.kernel());
    }

    private List<JobState> ask(String job) {
        return List.of(rig.subscribe(null).ask(new Request.GetJob(1, job), JobState[].class));
    }

    private JobState heldJob() {
        ModelJob job = rig.start(Workload.of("alice", 256, 400, 50));
        rig.time.pass(20_000);
        return ask(job.id()).get(0);
    }

    private static Fix release(String target) {
        return Fix.of(Fix.RELEASE_JOB, "", target);
    }

    private String refusal(String target) {
        return rig.admin
                .ask(new Request.ApplyFix(1, release(target), null, "tester"))
                .error();
    }

    @Test
    void aWatcherLearnsAJobsStateFromTheQueueOrElseTheHistory() {
        ModelJob brief = rig.start(Workload.of("bob", 256, 100, 50).withSeconds(5));
        JobState held = heldJob();

        assertThat(held).extracting(JobState::state, JobState::holdCode).containsExactly("held", 34L);
        assertThat(ask(held.globalJobId())).containsExactly(held);
        assertThat(ask(brief.id()))
                .extracting(JobState::state, JobState::inQueue)
                .containsExactly(tuple("completed", false));
        assertThat(ask("99.0")).isEmpty();
        assertThat(ask("other.example.org#" + held.jobId() + "#1")).isEmpty();
    }

    @Test
    void aReleaseIsConfirmedAndAudited() {
        JobState held = heldJob();
        assertThat(rig.subscribe(null)
                        .ask(new Request.ApplyFix(1, release(held.globalJobId()), null, null))
                        .error())
                .contains("may watch");

        assertThat(rig.fix(release(held.globalJobId()))).isEqualTo("Released job 1.0 of alice. It is idle now.");

        assertThat(ask("1.0").get(0).lastHoldReason()).isEqualTo(held.holdReason());
        assertThat(rig.findings("action.release-job"))
                .singleElement()
                .satisfies(audit -> assertThat(audit.evidence()).containsEntry("globalJobId", held.globalJobId()));
        assertThat(refusal(held.globalJobId())).isEqualTo("job 1.0 is not held; it is idle");
    }

    @Test
    void anotherScheddsJobWithTheSameIdIsNotReleased() {
        heldJob();

        assertThat(refusal("other.example.org#1.0#1")).contains("is not in this schedd's queue");
        assertThat(refusal("1.0")).contains("needs the GlobalJobId");
        assertThat(ask("1.0").get(0).held()).isTrue();
    }

    @Test
    void aJobThatStaysHeldIsAFailure() {
        JobState held = heldJob();
        rig.node.schedd().setIgnoresReleases(true);

        assertThat(refusal(held.globalJobId())).isEqualTo("job 1.0 is still held");
        assertThat(rig.kinds()).contains("action.failed").doesNotContain("action.release-job");
    }

    @Test
    void incidentsCanBeAskedForByJob() {
        heldJob();
        heldJob();

        assertThat(rig.admin.ask(new Request.GetIncidents(1, "2.0"), Incident[].class))
                .extracting(incident -> incident.finding().jobId())
                .containsOnly("2.0");
    }
}
