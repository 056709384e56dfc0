package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.model.ProcessReport;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.model.SubCgroupReport;

/** Shells and pilots are measured and limited as plain jobs are. */
abstract class JobKindScenarios extends JobKindSteps {

    JobKindScenarios(SharedGuest shared) {
        super(shared);
    }

    private LabJob interactive(String user, int requestMiB, String steps) {
        guest.write(
                AT + "interactive",
                "request_memory = " + requestMiB + "\nrequest_disk = 1M\nlog = job-$(Cluster).$(Process).log\nqueue\n");
        inBackground(user, "echo " + JOB + steps + " | condor_submit -interactive " + AT + "interactive");
        String id = Await.value(
                "the interactive job",
                90,
                () -> Optional.of(guest.run("condor_q -allusers -constraint InteractiveJob -af ClusterId"))
                        .filter(cluster -> !cluster.isEmpty()));
        return new LabJob(guest, user, id + ".0");
    }

    /**
     * On v1, what a job forks before HTCondor has moved the job stays outside its cgroup. This is the manual's remedy, which
     * has each job wait for the move.
     */
    private String wrapperSetting() {
        installScript("contained", """
                #!/bin/sh
                until grep -q devices:/htcondor/ /proc/$$/cgroup; do sleep 0.2; done
                exec "$@"
                """);
        return "USER_JOB_WRAPPER = /usr/local/bin/contained";
    }

    private void installScript(String name, String text) {
        guest.write(AT + name, text);
        guest.run("install " + AT + name + " /usr/local/bin/");
    }

    private String shellFreezer(LabJob job) {
        return layout() == Layout.NEXT
                ? job.cgroup().replaceFirst("\\.slice$", "/sshd.slice/cgroup.events")
                : job.cgroup().replace("/memory/", "/freezer/")
                        + layout().pick("/sshd/cgroup.events", "/sshd/freezer.state");
    }

    @Test
    void aShellKeepsItsCacheAndIsFrozenAndHeldWithItsJob() {
        given(layout() == Layout.V1 ? wrapperSetting() : "", "'mode':'hard'");
        LabJob alone = interactive("alice", 256, cacheThenOverrun("read"));
        LabJob visited = pool.start("bob", 256, "anon 150 0 sleep 900");
        inShell(visited, JOB + "anon 60 0 await " + AT + "go anon 80 0 sleep 600");
        assertKeptItsCache(alone, "read");
        awaitSlotUses(visited, 210);
        assertThat(agent.report().slots())
                .extracting(SlotReport::jobId)
                .containsExactlyInAnyOrder(alone.id(), visited.id());

        String shellFrozen = "grep -qx 'frozen 1\\|FROZEN' " + shellFreezer(visited);
        agent.act(agent.slot(visited).runId(), "freeze", null, null);
        Await.until("both to be frozen", 30, () -> visited.frozen() && guest.succeeds(shellFrozen));
        guest.run("systemctl kill -s KILL slotwarden-agent");
        Await.until("both to be thawed", 30, () -> !visited.frozen() && !guest.succeeds(shellFrozen));
        Await.until("the next agent", 120, agent::answers);
        awaitSlotUses(visited, 210);
        agent.slot(alone);

        // The visited job and its shell are each within the limit.
        pool.signal("go");
        for (LabJob job : List.of(alone, visited))
            assertThat(job.awaitHold(150).reason())
                    .contains("of its own memory (page cache not counted); the limit is 256 MiB");
        assertThat(recorded("oom.")).isEmpty();
        assertThat(recorded("containment.")).isEmpty();
    }

    /** Each job races with its starter, so there are several, and /proc says which of them won. */
    @Test
    @RunsOn(Layout.V1)
    void whatAJobForksBeforeHtcondorMovesItIsReportedAndCanBeMovedBack() {
        given("", "'mode':'hard'");
        List<LabJob> jobs = pool.start(IntStream.range(0, 6)
                .mapToObj(i -> Pool.Spec.of("alice", 128, "mark name racer" + i + " child sleep 900"))
                .toArray(Pool.Spec[]::new));
        jobs.forEach(agent::slot);
        List<String> escaped = IntStream.range(0, jobs.size())
                .filter(i -> guest.succeeds("for p in $(pgrep -x racer" + i + "); do cat /proc/$p/cgroup; done"
                        + " | grep ':memory:\\|:freezer:\\|:cpu,\\|:devices:' | grep -qv :/htcondor/"))
                .mapToObj(i -> jobs.get(i).id())
                .toList();
        assertThat(escaped).isNotEmpty();
        for (String id : escaped) {
            Finding finding = agent.awaitOpen("containment.escaped", 120, open -> id.equals(open.jobId()));
            assertThat(agent.fix(finding.fix())).startsWith("Moved ");
            agent.awaitResolved(finding, 60);
        }
        assertThat(recorded("containment.escaped")).extracting(Finding::jobId).hasSameElementsAs(escaped);
        assertThat(jobs).allMatch(LabJob::undisturbed);
    }

    @Test
    void aShellGetsItsLimitBackAndAKillThereIsTheSlots() {
        given("", "'mode':'hard'");
        LabJob job = pool.start("alice", 256, "sleep 900");
        inShell(job, JOB + "write data 300 anon 50 0 await " + AT + "go anon 400 100 sleep 600");
        awaitSlotUses(job, 50);
        given("", "'mode':'observe'");
        Await.until(
                "HTCondor's limit to be back",
                60,
                () -> job.kernelLimitBytes() == 256 * MIB
                        && new Limit(256 * MIB)
                                .equals(agent.slot(job).kernelLimits().memory()));

        pool.signal("go");
        assertThat(awaitRecorded("oom.", 90))
                .extracting(Finding::kind, Finding::jobId)
                .containsExactly("oom.job-limit", job.id());
    }

    @Test
    @RunsOn(Layout.V2)
    void anInteractiveJobIsHeldAndNotLostWhereThePolicyAsksForCode34() {
        given("", "'mode':'hard','holdCode':34");
        LabJob job = interactive("alice", 256, cacheThenOverrun("read"));
        assertKeptItsCache(job, "read");
        pool.signal("go");
        assertThat(job.awaitHold(150).code()).isEqualTo(LabJob.HELD_BY_POLICY);
    }

    @Test
    void theKernelEndsAJobWithItsShellWhenTheStartdIsSilent() {
        given("", "'mode':'hard','holdTimeoutSeconds':15");
        LabJob job = pool.start("alice", 256, "name visited anon 150 0 sleep 900");
        inShell(job, JOB + "name visitor anon 60 0 await " + AT + "go anon 80 0 sleep 600");
        awaitSlotUses(job, 210);

        assertTheKernelEnds(job, "go", "visited|visitor");
    }

    @Test
    @RunsOn({Layout.V2, Layout.V1})
    void aPayloadAtItsPilotsLimitLeavesThePilotRunning() {
        given("", "'mode':'hard'");
        installScript("pilot", layout().pick("""
                #!/bin/sh
                cd /sys/fs/cgroup$(sed 's/^0:://; s,/[^/]*[.]scope$,,' /proc/self/cgroup) && mkdir pilot small && echo $$ >pilot/cgroup.procs || exit 1
                echo +memory >cgroup.subtree_control && echo 64M >small/memory.max || exit 1
                """, """
                #!/bin/sh
                sleep 2; cd /sys/fs/cgroup/memory$(sed -n 's/.*:memory://p' /proc/self/cgroup) && mkdir small && echo 64M >small/memory.limit_in_bytes || exit 1
                """) + """
                /usr/local/bin/job name sibling anon 100 0 await /run/lab/grow anon 900 100 sleep 600 &
                sh -c 'echo $$ >small/cgroup.procs; exec /usr/local/bin/job name payload await /run/lab/go anon 200 0'
                wait
                """);
        LabJob pilot = pool.start(Pool.Spec.of("alice", 512, "none").with("executable = /usr/local/bin/pilot"))
                .get(0);
        Await.until(
                "the payload",
                60,
                () -> agent.slot(pilot).processes().stream()
                        .anyMatch(process -> process.name().equals("payload")
                                && process.cgroup().equals("small")));
        assertThat(agent.slot(pilot).subCgroups())
                .filteredOn(sub -> sub.path().equals("small"))
                .singleElement()
                .matches(sub -> sub.limit().bytes() == 64 * MIB && sub.usedBytes() < 8 * MIB);
        pool.signal("go");
        Finding kill = awaitRecorded("oom.", 60);
        assertThat(kill.kind()).isEqualTo("oom.nested");
        assertThat(kill.jobId()).isEqualTo(pilot.id());
        Await.pause(8000);
        assertThat(pilot.undisturbed()).isTrue();
        assertThat(agent.slot(pilot).processes())
                .extracting(ProcessReport::name)
                .contains("pilot", "sibling")
                .doesNotContain("payload");
        assertThat(recorded("oom.")).hasSize(1);
        List<SubCgroupReport> left = agent.slot(pilot).subCgroups();
        if (layout() == Layout.V1) assertThat(left).isNull();
        else assertThat(left).extracting(SubCgroupReport::path).containsExactly("pilot");

        pool.signal("grow");
        assertHeldForItsOwnMemory(pilot, 512);
        assertThat(recorded("containment.")).isEmpty();
    }

    @Test
    @RunsOn(Layout.NEXT)
    void withACgroupForEachDaemonNewJobsGetTheirCeilingsAtOnce() {
        restartCondor("CGROUP_ALL_DAEMONS = true");
        try {
            given("CGROUP_ALL_DAEMONS = true", "'mode':'hard'");
            LabJob first = pool.start("bob", 256, "sleep 900");
            assertThat(agent.slot(first).cgroup()).contains("/STARTER_");
            Await.until("a ceiling", 30, () -> first.kernelLimitBytes() > 300 * MIB);

            // Each reaches HTCondor's limit four seconds after its start, and the second round reuses the slots' names.
            for (int round = 0; round < 2; round++) {
                List<LabJob> jobs =
                        pool.submit(Collections.nCopies(3, Pool.Spec.of("alice", 128, "anon 150 40 sleep 600"))
                                .toArray(Pool.Spec[]::new));
                for (LabJob job : jobs) assertHeldForItsOwnMemory(job, 128);
            }
            assertThat(first.undisturbed()).isTrue();
            assertOnlyOurOwnKills();
            assertThat(recorded("containment.")).isEmpty();
        } finally {
            pool.clear();
            restartCondor("");
        }
    }

    private void restartCondor(String siteConfig) {
        pool.configure(siteConfig);
        guest.run("systemctl restart condor");
        Await.until("HTCondor's slots", 180, () -> guest.succeeds("condor_status | grep -q slot1"));
    }
}
