package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.model.SlotReport;

/** What counts against a limit, and the ceiling behind it. */
abstract class LimitScenarios extends LabTest {
    LimitScenarios(SharedGuest shared) {
        super(shared);
    }

    @Test
    void cacheGrowsPastTheLimitAndIsNotReadAgain() {
        given("", "'mode':'hard'");
        LabJob job =
                pool.start("alice", 256, "write data 400 mark read data read data report " + AT + "read sleep 600");
        assertThat(pool.numbers("read", 120)[1]).as("bytes read from disk").isLessThan(8 * MIB);
        Await.until("a sample with all its cache", 30, () -> agent.slot(job).cacheBytes() > 390 * MIB);
        Await.until("the room for writing to go", 20, () -> job.kernelLimitBytes() < 900 * MIB);
        assertThat(job.kernelLimitBytes()).isGreaterThan(656 * MIB);
        assertThat(job.undisturbed()).isTrue();

        agent.policy("'mode':'observe'");
        Await.until("HTCondor's limit to be back", 60, () -> job.kernelLimitBytes() == 256 * MIB);
        Await.until(
                "our expressions to be withdrawn",
                60,
                () -> !guest.succeeds("condor_config_val -startd PREEMPT | grep -q slotwarden"));
        assertThat(job.undisturbed()).isTrue();
    }

    @Test
    void jobsThatOverrunAtFullSpeedAreHeldTogetherWithOurReason() {
        given("MAXJOBRETIREMENTTIME = 86400\nWANT_SUSPEND = true", BY_STARTD);
        List<LabJob> jobs = pool.start(
                Pool.Spec.of(
                        "alice", 256, "write data 300 report " + AT + "full await " + AT + "go anon 900 0 sleep 600"),
                Pool.Spec.of("bob", 256, "write data 300 unlink data await " + AT + "go anon 900 0 sleep 600"),
                Pool.Spec.of("bob", 256, "anon 240 0 sleep 600"));
        pool.numbers("full", 120);
        pool.signal("go");
        String swap = guest.succeeds("grep -q '^/' /proc/swaps") ? "( and swap)?" : "";
        for (LabJob job : jobs.subList(0, 2)) {
            LabJob.Hold hold = job.awaitHold(90);
            assertThat(hold.code()).isEqualTo(LabJob.HELD_BY_POLICY);
            assertThat(hold.reason())
                    .containsPattern("Used \\d+ MiB of its own memory" + swap
                            + " \\(page cache not counted\\); the limit is 256 MiB. It was stopped there");
        }
        assertThat(jobs.get(2).undisturbed()).isTrue();
        assertThat(recorded("oom.")).isEmpty();
        assertThat(guest.run("condor_status -direct $(hostname) -constraint 'JobId == \""
                        + jobs.get(2).id() + "\"' -af MaxJobRetirementTime"))
                .as("the site's retirement time for the job that was left alone")
                .isEqualTo("86400");
    }

    @Test
    void aNewCgroupIsTakenOverWithoutTheStartd() {
        given("", "'mode':'hard'");
        // The agent's condor_status is made to hang; the startd itself must run to start the job.
        guest.run(
                "printf '#!/bin/sh\\nexec sleep 15\\n' >/usr/local/bin/condor_status && chmod +x /usr/local/bin/condor_status");
        try {
            LabJob job = pool.start("alice", 256, "anon 50 0 sleep 600");
            Await.until("a ceiling", 30, () -> job.kernelLimitBytes() > 300 * MIB);
            assertThat(job.kernelLimitBytes()).isLessThan(400 * MIB);
            awaitUsed(job, 50);
            Await.until(
                    "the slot's memory",
                    30,
                    () -> agent.report().slots().stream()
                            .anyMatch(slot -> slot.jobId() == null && slot.usedBytes() >= 48 * MIB));
        } finally {
            guest.run("rm /usr/local/bin/condor_status");
        }
    }

    @Test
    @RunsOn(Layout.V2)
    void factorAllowanceGraceAndOverridesShapeTheLimit() {
        given(
                NO_LIMITS,
                "'mode':'hard','factor':1.5,'allowancePerCore':32,'graceSeconds':25,'overrides':[{'group':'group_test','mode':'observe'}]");
        List<LabJob> jobs = pool.start(
                Pool.Spec.of("alice", 128, "await " + AT + "go anon 500 100 sleep 600"),
                Pool.Spec.of("alice", 128, "anon 215 0 sleep 600").with("request_cpus = 1"),
                Pool.Spec.of("bob", 128, "anon 400 0 sleep 600").with("accounting_group = group_test"));
        assertThat(agent.slot(jobs.get(0)).limitBytes()).isEqualTo(224 * MIB);
        pool.signal("go");
        awaitUsed(jobs.get(0), 500);
        assertThat(jobs.get(0).undisturbed()).as("within its grace time").isTrue();
        assertThat(jobs.get(0).awaitHold(120).reason()).contains("the limit is 224 MiB");
        assertThat(jobs.get(1).undisturbed()).isTrue();
        assertThat(jobs.get(2).undisturbed()).isTrue();
        assertThat(jobs.get(2).kernelLimitBytes()).isEqualTo(Long.MAX_VALUE);
        assertThat(recorded("action.would-hold"))
                .extracting(Finding::jobId)
                .containsExactly(jobs.get(2).id());
    }

    @Test
    void memoryThatWasHandedBackCountsOnlyIfUsedAgainAndPageTablesCount() {
        given(NO_LIMITS, "'mode':'hard'");
        LabJob lazy = ready("alice", 256, "lazy 200 anon 200 100 report " + AT + "grown sleep 600");
        LabJob reuser = ready("bob", 256, "reuse 900 sleep 600");
        LabJob tables = ready("bob", 128, "tables 600 report " + AT + "built sleep 600");
        pool.signal("go");
        // On v1 the kernel's memory counts only beyond the node's reclaimable slab, so there the ceiling may come
        // first.
        String reason = tables.awaitHold(120).reason();
        if (layout() != Layout.V1)
            assertThat(reason).containsPattern("with 1[2-9]\\d MiB that the kernel or a driver holds for it");
        pool.numbers("grown", 90);
        assertThat(reuser.awaitHold(90).reason()).containsPattern("Used (2[5-9]|3[0-4])\\d MiB of its own memory");
        Await.pause(5000);
        assertThat(lazy.undisturbed()).isTrue();
        assertThat(recorded("action."))
                .extracting(Finding::jobId)
                .contains(reuser.id())
                .doesNotContain(lazy.id());
        assertThat(recorded("job.over-limit")).extracting(Finding::jobId).doesNotContain(lazy.id());
        assertThat(tables.completed()).isFalse();
    }

    @Test
    void aJobIsHeldForFilesThatItLocksAndNotForThoseThatAnotherDoes() {
        given(NO_LIMITS, "'mode':'hard'");
        guest.run("prlimit --memlock=unlimited --pid $(pgrep -x condor_startd)");
        List<LabJob> jobs = pool.start(
                Pool.Spec.of("alice", 128, "await " + AT + "go lock data 400 sleep 600"),
                Pool.Spec.of("bob", 128, "write /home/bob/library 170 report " + AT + "written sleep 600"));
        pool.numbers("written", 120);
        jobs.forEach(agent::slot);
        pool.signal("go");

        assertThat(jobs.get(0).awaitHold(90).reason())
                .containsPattern("with 1[2-9]\\d MiB of files that it locked in memory");

        // On Linux 7, khugepaged would copy the file into huge pages, which are charged to the locker and not to bob.
        String hugePages = "/sys/kernel/mm/transparent_hugepage/enabled";
        String setting = guest.run("grep -o '\\[.*]' " + hugePages + " | tr -d '[]'");
        guest.run("echo never >" + hugePages);
        try {
            guest.run("systemd-run -q -u lab-locker -p LimitMEMLOCK=infinity"
                    + " /usr/local/bin/job lock /home/bob/library 170 sleep 600");
            Await.until("the other's lock", 60, () -> jobs.get(1).stat("unevictable", "total_unevictable") > 165 * MIB);
            Await.pause(5000);
        } finally {
            guest.run("echo " + setting + " >" + hugePages);
        }
        assertThat(jobs.get(1).undisturbed()).isTrue();
        assertThat(recorded("action."))
                .extracting(Finding::jobId)
                .containsOnly(jobs.get(0).id());
        guest.run("rm /home/bob/library");
    }

    @Test
    @RunsOn(Layout.V2)
    void jobsThatStartTogetherAndOverrunAtOnceAreAllHeld() {
        // While thirteen jobs start on an emulated core, the startd can be silent for five minutes.
        given("", "'mode':'hard'");
        List<LabJob> jobs = pool.submit(Collections.nCopies(13, Pool.Spec.of("alice", 128, "anon 150 40 sleep 600"))
                .toArray(Pool.Spec[]::new));
        for (LabJob job : jobs) assertThat(job.awaitHold(600).code()).isEqualTo(LabJob.HELD_FOR_OOM);
    }

    @Test
    @RunsOn({Layout.V2, Layout.V1})
    void swapCountsUnlessThePolicySaysOtherwise() {
        given(NO_LIMITS, "'mode':'hard','swap':'ignore'");
        guest.run("fallocate -l 512M /swap && chmod 600 /swap && mkswap -q /swap && swapon /swap");
        try {
            LabJob job = pool.start("alice", 256, "anon 200 0 await " + AT + "go anon 150 0 sleep 600");
            awaitUsed(job, 200);
            guest.succeeds(layout().pick(
                            "echo 190M >" + job.cgroup() + "/memory.reclaim",
                            "echo 0 >" + job.cgroup() + "/memory.force_empty"));
            Await.until("the job to be in swap", 60, () -> agent.slot(job).swapBytes() > 150 * MIB);
            pool.signal("go");
            awaitUsed(job, 150);
            assertThat(job.undisturbed()).isTrue();

            agent.policy("'mode':'hard','swap':'forbid','allowance':256");
            Await.until("swap to be closed", 30, () -> {
                SlotReport slot = agent.slot(job);
                return layout().pick(
                                new Limit(0).equals(slot.kernelLimits().swap()),
                                Optional.ofNullable(slot.kernelLimits().memoryAndSwap())
                                        .filter(Limit::finite)
                                        .isPresent());
            });
            agent.policy("'mode':'hard'");
            assertThat(job.awaitHold(90).reason()).contains("of its own memory and swap");
        } finally {
            pool.clear();
            guest.run("swapoff /swap && rm /swap");
        }
    }

    @Test
    void aJobThatMaySwapCompletesAsItDoesUnderHtcondorsOwnLimit() {
        given("DISABLE_SWAP_FOR_JOB = false", "'mode':'hard','swap':'ignore'");
        guest.run("fallocate -l 512M /swap && chmod 600 /swap && mkswap -q /swap && swapon /swap");
        try {
            LabJob job = ready("alice", 256, "write data 300 anon 400 50 await " + AT + "done");
            pool.signal("go");
            Await.until(
                    "the rest of the job to be in swap",
                    90,
                    () -> agent.slot(job).swapBytes() > 130 * MIB);
            assertThat(job.kernelLimitBytes()).isEqualTo(256 * MIB);
            pool.signal("done");
            Await.until("the job to complete", 90, job::succeeded);
            assertThat(recorded("action.")).extracting(Finding::kind).containsOnly("action.page-out");
        } finally {
            pool.clear();
            guest.run("swapoff /swap && rm /swap");
        }
    }

    @Test
    @RunsOn({Layout.V2, Layout.V1})
    void anHtcondorThatCountsCacheIsWarnedOf() {
        given("PREEMPT = MemoryUsage > 100 * Memory", "'mode':'observe'");
        Finding warning = agent.preview("'mode':'hard'").warnings().get(0);
        assertThat(warning.summary()).contains("HTCondor 23.9.6 counts page cache", "This startd's PREEMPT");
        assertThat(warning.evidence().get("knob")).isEqualTo(layout().pick("CGROUP_IGNORE_CACHE_MEMORY", null));
        agent.enforce(guest, "'mode':'hard','htcondor':{'CGROUP_IGNORE_CACHE_MEMORY':true}");
        assertThat(guest.run("condor_config_val CGROUP_IGNORE_CACHE_MEMORY")).isEqualTo("true");
    }
}
