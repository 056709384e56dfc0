package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** At sites that run what real ones do, switching Slotwarden on leaves no job worse off. */
abstract class RealSiteScenarios extends LabTest {
    private static final String PROMPT =
            "PERIODIC_EXPR_INTERVAL = 5\nSTARTER_UPDATE_INTERVAL = 5\nSTARTER_INITIAL_UPDATE_INTERVAL = 2\nSHADOW_QUEUE_UPDATE_INTERVAL = 10\n";

    /** The defaults of the HEP-Puppet module, but for MEMORY. */
    private static final String HEP_PUPPET = PROMPT + """
            CGROUP_MEMORY_LIMIT_POLICY = soft
            SYSTEM_PERIODIC_REMOVE = RemoteWallClockTime > 288000 || (JobStatus == 5 && CurrentTime - EnteredCurrentStatus > 30 * 60) || \\
                ResidentSetSize_RAW > 1000 * RequestMemory || JobRunCount > 10
            """;

    private static final String THREEFOLD =
            "CGROUP_MEMORY_LIMIT_POLICY = custom\nCGROUP_HARD_MEMORY_LIMIT_EXPR = 3 * TARGET.RequestMemory\n";

    RealSiteScenarios(SharedGuest shared) {
        super(shared);
    }

    @AfterEach
    void forgetTheSite() {
        pool.configureAll("");
    }

    private void givenSite(String config) {
        pool.configureAll(config);
        agent.enforce(guest, "");
    }

    @Test
    void theSitesRuleAndItsScriptBothReleaseAnOverrun() {
        givenSite(PROMPT + "SYSTEM_PERIODIC_RELEASE = HoldReasonCode == 34 && Owner == \"alice\"");
        assertThat(guest.run("slotwarden-agent policy set mode=hard 2>&1")).doesNotContain("config.hold-code");
        String steps = "write data 400 mark read data read data report " + AT + "read$(Cluster) anon 400 50";
        List<LabJob> jobs = pool.start(
                Pool.Spec.of("alice", 256, steps).with("request_memory = ifThenElse(NumJobStarts > 0, 768, 256)"),
                Pool.Spec.of("bob", 256, steps));

        for (LabJob job : jobs) {
            assertHeldForItsOwnMemory(job, 256);
            assertThat(pool.numbers("read" + job.id().replace(".0", ""), 60)[1])
                    .as("bytes read from disk")
                    .isLessThan(8 * MIB);
        }
        Await.until("the script to find bob's job", 60, () -> guest.succeeds("""
                id=$(condor_q -allusers -constraint 'JobStatus == 5 && HoldReasonCode == 34 && Owner == "bob"' -af:j Owner | cut -d' ' -f1) &&
                [ -n "$id" ] && condor_qedit $id RequestMemory 768 && condor_release $id"""));
        for (LabJob job : jobs) {
            Await.until("job " + job.id() + " to complete", 300, job::succeeded);
            assertThat(job.starts()).isEqualTo(2);
        }
    }

    @Test
    @RunsOn(Layout.NEXT)
    void everyCommandWarnsOfACodeThatTheSitesRuleWouldNotRelease() {
        givenSite("SYSTEM_PERIODIC_RELEASE = HoldReasonCode == 34");
        String warning =
                "waits for hold code 34, so it would not release the jobs that this policy holds with code 21, subcode 9001";

        assertThat(guest.run("slotwarden-agent policy preview mode=hard holdCode=9001"))
                .contains(
                        warning,
                        "is held at 100% with code 34; once it is held, SYSTEM_PERIODIC_RELEASE on wn001.example.org releases it.");
        assertThat(guest.run("slotwarden-agent policy set mode=hard holdCode=9001 2>&1"))
                .contains(warning);
        assertThat(guest.run("slotwarden-agent doctor")).contains(warning).endsWith("1 to fix.");
    }

    @Test
    void matchingTheThreefoldSiteChangesNoOutcomeButTheCache() {
        givenSite(THREEFOLD);
        assertThat(guest.run("slotwarden-agent policy preview mode=hard"))
                .contains(
                        "110% of its request runs on",
                        "300% of its request is held at 300% with code 34.", "this site lets them reach 300%");

        assertMatched("completed", "completed", "completed", "held 34");

        LabJob reader =
                pool.start("alice", 128, "write data 500 mark read data read data report " + AT + "read sleep 600");
        assertThat(pool.numbers("read", 180)[1]).as("bytes read from disk").isLessThan(8 * MIB);
        assertThat(reader.undisturbed()).isTrue();
    }

    @Test
    @RunsOn(Layout.NEXT)
    void matchingTheHepPuppetSiteChangesNoOutcome() {
        givenSite(HEP_PUPPET);
        pool.restartStartd("MEMORY = 1.5 * quantize($(DETECTED_MEMORY), 1000)", "TotalMemory == 4500");
        try {
            guest.run("systemctl restart slotwarden-agent");
            Await.until("the startd's answer", 60, () -> agent.preview("").site() != null);
            assertThat(guest.run("slotwarden-agent policy preview mode=soft"))
                    .contains(
                            "HTCondor hands out 1.5 times what it has; if it is ever held or evicted, it is removed by SYSTEM_PERIODIC_REMOVE on wn001.example.org, which acts from about 98%.",
                            "the jobs that this policy holds would be lost");
            assertMatched("completed", "completed", "completed", "completed");
            // What the preview warned of.
            guest.run("slotwarden-agent policy set preset=strict graceSeconds=25");
            LabJob held = pool.start("alice", 128, "anon 200 100 sleep 600");
            Await.until("the job to be removed", 180, held::removed);
        } finally {
            pool.clear();
            pool.restartStartd("", "TotalMemory < 4500");
            guest.run("systemctl restart slotwarden-agent");
        }
    }

    /** Runs jobs of about 50%, 110%, 250% and 350% of their request, on stock HTCondor and then with the preset. */
    private void assertMatched(String... outcomes) {
        assertThat(outcomes()).as("on stock HTCondor").containsExactly(outcomes);
        assertThat(guest.run("slotwarden-agent policy preview preset=match-this-site")
                        .lines()
                        .filter(line -> line.startsWith("With this policy")))
                .containsExactly("With this policy, the same happens.", "With this policy, the same happens.");
        guest.run("slotwarden-agent policy set preset=match-this-site");
        assertThat(outcomes()).as("with the preset").containsExactly(outcomes);
    }

    private List<String> outcomes() {
        List<LabJob> jobs = pool.submit(IntStream.of(64, 141, 320, 448)
                .mapToObj(mib -> Pool.Spec.of("alice", 128, "anon " + mib + " 100 sleep 40"))
                .toArray(Pool.Spec[]::new));
        List<String> outcomes = jobs.stream()
                .map(job -> Await.value(
                        "job " + job.id() + " to end",
                        240,
                        3000,
                        () -> job.hold()
                                .map(hold -> "held " + hold.code())
                                .or(() -> job.removed()
                                        ? Optional.of("removed")
                                        : job.succeeded() ? Optional.of("completed") : Optional.empty())))
                .toList();
        pool.clear();
        return outcomes;
    }

    @Test
    void jobsOwnRulesAndTheStartdsAreEvaluatedByHtcondor() {
        givenSite(NO_LIMITS + "\nuse POLICY : HOLD_IF_MEMORY_EXCEEDED\nSYSTEM_PERIODIC_HOLD = ResidentSetSize > Quota");
        List<LabJob> jobs = pool.start(
                Pool.Spec.of("alice", 128, "sleep 600")
                        .with("+JobMemoryLimit = 131072")
                        .with("periodic_remove = JobStatus == 2 && ResidentSetSize > JobMemoryLimit"),
                Pool.Spec.of("bob", 128, "sleep 600").with("periodic_hold = MY.MemoryUsage > 2 * RequestMemory"));
        jobs.forEach(agent::slot);

        assertThat(guest.run("slotwarden-agent policy preview mode=soft"))
                .contains(
                        "is held by the startd's PREEMPT, which acts from about 100%",
                        "removed at 110% of their request by their own periodic_remove, under any policy: "
                                + jobs.get(0).id() + ".",
                        "held at 300% of their request by their own periodic_hold, under any policy: "
                                + jobs.get(1).id() + ".",
                        "could not be evaluated for an ordinary job: SYSTEM_PERIODIC_HOLD on wn001.example.org.");
    }

    @Test
    void shortJobsAreHeldAsOnStockAndEachStartIsOneRun() {
        given("", "'mode':'hard','maxEndingsPerHour':3");
        long fromMillis = agent.report().atMillis();
        List<LabJob> jobs = pool.submit(IntStream.range(0, 24)
                .mapToObj(i -> Pool.Spec.of("alice", 128, "mark anon " + (i % 3 == 0 ? 190 : 60) + " 0 sleep 1")
                        .with("request_cpus = 8"))
                .toArray(Pool.Spec[]::new));
        Await.until("every job to end", 400, () -> {
            Await.pause(5000);
            return guest.run("condor_q -allusers -constraint 'JobStatus != 5' -af ProcId")
                    .isEmpty();
        });

        for (int i = 0; i < jobs.size(); i++)
            assertThat(jobs.get(i).hold().map(LabJob.Hold::code).orElse(0))
                    .as("job " + i)
                    .isEqualTo(i % 3 == 0 ? LabJob.HELD_FOR_OOM : 0);
        List<String> ids = jobs.stream().map(LabJob::id).sorted().toList();
        Await.until("one named run for each start", 240, () -> {
            Await.pause(3000);
            return agent.runs(fromMillis).stream()
                    .filter(run -> run.startMillis() >= fromMillis - 1000)
                    .map(run -> String.valueOf(run.jobId()))
                    .sorted()
                    .toList()
                    .equals(ids);
        });
        assertThat(agent.runs(fromMillis))
                .filteredOn(run -> ids.contains(run.jobId()))
                .allMatch(run -> run.peakBytes() == null || run.peakBytes() >= 58 * MIB);
    }

    /** Jobs that grow at full speed, four at a time, on two processors. */
    @Test
    @RunsOn(Layout.NEXT)
    void onABusyNodeAHoldThroughTheStartdKeepsOurReason() {
        given("", "'mode':'hard','holdCode':'9001'");
        List<LabJob> jobs = pool.submit(Collections.nCopies(
                        12,
                        Pool.Spec.of("alice", 128, "sleep 2 anon 400 0 sleep 600")
                                .with("request_cpus = 4"))
                .toArray(Pool.Spec[]::new));
        for (LabJob job : jobs)
            assertThat(job.awaitHold(240).code()).as("job " + job.id()).isEqualTo(LabJob.HELD_BY_POLICY);
    }

    @Test
    @RunsOn(Layout.NEXT)
    void aClosedNodeTakesNoJobWhileItDrainsWithAStartExpression() {
        given("MAXJOBRETIREMENTTIME = 86400", "");
        LabJob running = pool.start("alice", 128, "sleep 600");
        guest.run("condor_drain -start true $(hostname)");
        try {
            assertThat(guest.run("slotwarden-agent close --reason test --yes")).contains("Closed the node");
            LabJob waiting = pool.submit(Pool.Spec.of("bob", 128, "sleep 600")).get(0);
            guest.run("condor_reschedule");
            Await.pause(20_000);
            assertThat(waiting.starts()).isZero();

            assertThat(guest.run("slotwarden-agent reopen --yes")).contains("Reopened the node");
            Await.until("the job to start", 180, () -> waiting.starts() > 0);
            assertThat(running.undisturbed()).isTrue();
        } finally {
            guest.succeeds("slotwarden-agent reopen --yes; condor_drain -cancel $(hostname)");
        }
    }
}
