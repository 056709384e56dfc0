package org.slotwarden.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.Cleanup;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.HeldGroup;
import org.slotwarden.protocol.model.JobState;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;

/** A submit node. Cgroups play no part, so one guest runs these. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class ScheddScenarios extends LabTest {
    ScheddScenarios(SharedGuest shared) {
        super(shared);
    }

    @Test
    void aFloodOfHeldJobsIsClearedInBatchesWhileTheScheddKeepsAnswering() {
        given("SCHEDD_INTERVAL = 20", "'mode':'observe'");
        guest.run("condor_reconfig -daemon schedd");
        String flood = pool.stageHeld("alice", 12_000);
        String few = pool.submitHeld("bob", 5);
        Finding finding =
                agent.awaitOpen("schedd.held-flood", 120, open -> open.summary().contains("12,005 held jobs"));
        assertThat(agent.report().health().schedd().queueLogBytes())
                .isEqualTo(Long.parseLong(guest.run("stat -c %s /var/spool/condor/job_queue.log")));
        List<HeldGroup> groups = List.of(agent.ask(new Request.GetHeld(1), HeldGroup[].class));
        assertThat(groups)
                .extracting(HeldGroup::owner, HeldGroup::jobs)
                .containsExactly(tuple("alice", 12_000L), tuple("bob", 5L));

        // After the list was made, one job is released, and another is released and held again.
        guest.run("condor_release " + flood + ".7 " + flood + ".11999 && condor_hold " + flood + ".11999");
        agent.fix(Fix.of(Fix.REMOVE_HELD, "", groups.get(0).id()));
        Await.until("some progress", 180, () -> agent.cleanup().doneJobs() >= 2000);
        agent.fix(Fix.of(Fix.CANCEL_CLEANUP, "", null));
        Await.pause(10_000);
        long done = agent.cleanup().doneJobs();
        assertThat(done).isLessThan(12_000);
        assertThat(guest.run("condor_q " + flood + "." + done + " -af JobStatus"))
                .as("the first job that was not reached")
                .isEqualTo("5");
        agent.fix(Fix.of(Fix.RESUME_CLEANUP, "", null));
        Await.until("the clean-up to finish", 1200, () -> {
            assertThat(guest.run("timeout 60 condor_q " + few + ".0 -af JobStatus"))
                    .isEqualTo("5");
            Await.pause(4000);
            return agent.cleanup().state().equals(Cleanup.DONE);
        });
        assertThat(guest.run("condor_q " + flood + " -af ProcId JobStatus").lines())
                .containsExactly("7 1", "11999 5");
        agent.awaitResolved(finding, 120);

        agent.fix(Fix.of(Fix.RELEASE_HELD, "", groups.get(1).id()));
        Await.until(
                "the release",
                60,
                () -> guest.run("condor_q " + few + " -af JobStatus | sort -u").equals("1"));
    }

    /** Goes first, since an emulated core cannot search the flood's history in the time that the agent allows. */
    @Test
    @Order(1)
    void oneJobIsFoundInTheQueueAndTheHistoryAndOnlyThatVeryJobIsReleased() {
        given("", "'mode':'observe'");
        String cluster = pool.submitHeld("alice", 2);
        String id = cluster + ".1";
        String globalId = guest.run("condor_q " + id + " -af GlobalJobId");
        String namesake = "other.example.org#" + id + "#1";

        assertThat(jobs(id))
                .extracting(
                        JobState::globalJobId,
                        JobState::owner,
                        JobState::state,
                        JobState::holdCode,
                        JobState::holdReason)
                .containsExactly(
                        tuple(globalId, "alice", "held", 15L, guest.run("condor_q " + id + " -af HoldReason")));
        assertThat(jobs(namesake)).isEmpty();
        assertThat(jobs(cluster + ".2")).isEmpty();
        assertThatThrownBy(() -> agent.fix(Fix.of(Fix.RELEASE_JOB, "", namesake)))
                .hasMessageContaining("is not in this schedd's queue");

        assertThat(agent.fix(Fix.of(Fix.RELEASE_JOB, "", globalId))).endsWith("It is idle now.");
        assertThat(guest.run("condor_q " + cluster + " -af ProcId JobStatus").lines())
                .containsExactly("0 5", "1 1");
        assertThat(guest.run("slotwarden-agent audit | tail -n 3")).contains("Released job " + id + " of alice");

        guest.run("condor_rm " + cluster);
        Await.until(
                "the job to be in the history",
                120,
                () -> jobs(globalId).stream().anyMatch(job -> !job.inQueue()));
        assertThat(jobs(id)).singleElement().satisfies(job -> {
            assertThat(job.state()).isEqualTo("removed");
            assertThat(job.removeReason()).contains("condor_rm");
        });
    }

    private List<JobState> jobs(String job) {
        return List.of(agent.ask(new Request.GetJob(1, job), JobState[].class));
    }

    @Test
    void knobsAreReadBackAndAnOverrideIsNamedAndEachChangeIsInTheSystemLog() throws IOException {
        given("SYSTEM_PERIODIC_REMOVE = Unwanted =?= true", "'mode':'observe'");
        guest.run("echo 'SCHEDD_QUERY_WORKERS = 3' >/etc/condor/config.d/zz-late");
        try {
            assertThat(agent.fix(new Fix(
                            Fix.SET_KNOBS,
                            null,
                            null,
                            Map.of(
                                    "MAX_JOBS_SUBMITTED",
                                    "10",
                                    "SCHEDD_QUERY_WORKERS",
                                    "2",
                                    "REMOVE_HELD_AFTER_HOURS",
                                    "48"))))
                    .contains(
                            "MAX_JOBS_SUBMITTED = 10 is in force.",
                            "REMOVE_HELD_AFTER_HOURS = 48 is in force.",
                            "SCHEDD_QUERY_WORKERS = 2 has no effect",
                            "/etc/condor/config.d/zz-late");
            agent.awaitOpen("config.knob-overridden", 30);
        } finally {
            guest.run("rm /etc/condor/config.d/zz-late");
        }
        assertThatThrownBy(() -> pool.submitHeld("alice", 11)).hasMessageContaining("MAX_JOBS_SUBMITTED");
        guest.write(AT + "ads", """
                [Name="old";JobStatus=5;EnteredCurrentStatus=time()-49*3600]
                [Name="recent";JobStatus=5;EnteredCurrentStatus=time()-47*3600]
                [Name="running";JobStatus=2;EnteredCurrentStatus=time()-49*3600]
                [Name="site";JobStatus=1;EnteredCurrentStatus=time();Unwanted=true]
                """);
        assertThat(guest.run("condor_status -ads:new " + AT
                                + "ads -constraint \"$(condor_config_val -schedd SYSTEM_PERIODIC_REMOVE)\" -af Name")
                        .lines())
                .containsExactlyInAnyOrder("old", "site");

        Event logged = Wire.read(
                guest.run("journalctl -q -u slotwarden-agent -o cat | grep action.set-knobs | tail -n 1")
                        .getBytes(UTF_8),
                Event.class);
        assertThat(logged)
                .extracting(Event::actor, Event::note)
                .containsExactly(new Actor("root", "lab"), "staged in the lab");
        assertThat(guest.run("slotwarden-agent audit | tail -n 3"))
                .contains("MAX_JOBS_SUBMITTED from the site's value to 10");

        agent.policy("'mode':'observe'");
        Await.until(
                "the schedd to have the site's values again",
                90,
                () -> guest.run("condor_config_val -schedd MAX_JOBS_SUBMITTED").equals("2147483647"));
    }

    @Test
    void anOwnerWhoIsStoppedCannotSubmitHoweverFewJobsTheyHave() {
        agent.policy("'htcondor':{'REFUSE_JOBS_OF':'carol, alice'}");
        try {
            Await.until(
                    "the schedd to have the rule",
                    90,
                    () -> guest.succeeds("condor_config_val -schedd SUBMIT_REQUIREMENT_NAMES | grep -q SLOTWARDEN"));
            assertThatThrownBy(() -> pool.submitHeld("alice", 1))
                    .hasMessageContaining("An operator has stopped new jobs of yours");
            pool.submitHeld("bob", 1);
        } finally {
            agent.policy("");
        }
        Await.until(
                "the rule to go",
                90,
                () -> !guest.succeeds("condor_config_val -schedd SUBMIT_REQUIREMENT_NAMES | grep -q SLOTWARDEN"));
        pool.submitHeld("alice", 1);
    }
}
