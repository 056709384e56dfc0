package org.slotwarden.core.oom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.CondorVersion;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.Job;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.core.sample.Starter;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.ServiceMemory;

class OomTest {
    private static final String SLOT = "/htcondor/condor_x_slot1_1@wn1";
    private static final String HEADER = "job invoked oom-killer: gfp_mask=0xd0, order=0, oom_score_adj=800";
    private static final String SIZES = " total-vm:9kB, anon-rss:2048kB, file-rss:0kB, shmem-rss:0kB";
    private static final String KILLED = "Memory cgroup out of memory: Killed process 7 (job)" + SIZES;

    private static String summary(String limiting, String victim) {
        return "oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),cpuset=/,mems_allowed=0-1,oom_memcg=" + limiting
                + ",task_memcg=" + victim + ",task=job,pid=7,uid=1";
    }

    private static List<OomKill> kills(String... texts) {
        OomLogParser parser = new OomLogParser();
        return IntStream.range(0, texts.length)
                .mapToObj(i -> parser.accept(new KernelRecord(i, 100_000 + i, texts[i])))
                .filter(Objects::nonNull)
                .toList();
    }

    private static Finding verdict(OomKill kill, Run run) {
        return OomVerdict.of(kill, new KillContext(2, 0L, run, null, null, CondorConfig.UNKNOWN, Map.of()));
    }

    private static List<Finding> verdicts(String... texts) {
        return kills(texts).stream().map(kill -> verdict(kill, null)).toList();
    }

    private static Run run(String id, long oomKills, long ownOoms) {
        return new Run(
                id,
                "slot1_1",
                new Job("slot1_1@wn1", id, null, "alice", null, 1L, GIB, 1),
                new SlotCgroup(SLOT, 1),
                new Starter(1, 1, false),
                SlotMemory.UNKNOWN,
                new SlotStatus(KernelLimits.UNKNOWN, null, null, oomKills, ownOoms, ownOoms, false),
                0L,
                null);
    }

    @ParameterizedTest
    @CsvSource({
        "S, S, oom.job-limit",
        "S, S/payload, oom.job-limit",
        "S/payload, S/payload, oom.nested",
        "/htcondor, S, oom.parent-limit",
        "/system.slice/x.service, /system.slice/x.service, oom.service"
    })
    void theLimitingCgroupDecidesInBothFormats(String limiting, String victim, String kind) {
        String at = limiting.replace("S", SLOT);
        String in = victim.replace("S", SLOT);
        assertThat(verdicts(HEADER, summary(at, in), KILLED))
                .extracting(Finding::kind)
                .containsExactly(kind);
        assertThat(verdicts(
                        HEADER,
                        "Task in " + in + " killed as a result of limit of " + at,
                        "Memory cgroup out of memory: Kill process 6 (sh) score 9 or sacrifice child",
                        "Killed process 7 (job), UID 1000," + SIZES))
                .extracting(Finding::kind)
                .containsExactly(kind);
    }

    @Test
    void anOldNodeWideKillNamesNoSlot() {
        assertThat(verdicts(
                        HEADER,
                        "Out of memory: Kill process 7 (job) score 9 or sacrifice child",
                        "Killed process 7 (job) total-vm:9kB, anon-rss:2048kB, file-rss:0kB"))
                .extracting(Finding::kind, Finding::slot)
                .containsExactly(tuple("oom.node", null));
    }

    @Test
    void aGroupKillIsOneAndAKillThatLostItsHeaderIsUnknown() {
        assertThat(verdicts(
                        HEADER,
                        summary(SLOT, SLOT),
                        KILLED,
                        "Tasks in " + SLOT + " are going to be killed due to memory.oom.group set",
                        KILLED,
                        KILLED.replace("7", "8")))
                .hasSize(1);
        assertThat(verdicts(HEADER, summary(SLOT, SLOT), KILLED, KILLED.replace("7", "8")))
                .extracting(Finding::kind, Finding::slot)
                .containsExactly(tuple("oom.job-limit", "slot1_1"), tuple("oom.unknown", null));
    }

    @Test
    void inAStormEachGroupIsItsOwnKill() {
        String other = SLOT.replace("1_1", "1_2");
        String group = "Tasks in %s are going to be killed due to memory.oom.group set";
        assertThat(verdicts(
                        HEADER,
                        summary(SLOT, SLOT),
                        KILLED,
                        group.formatted(SLOT),
                        KILLED,
                        KILLED.replace("7", "8"),
                        group.formatted(other),
                        KILLED.replace("7", "8")))
                .extracting(Finding::kind, Finding::slot)
                .containsExactly(tuple("oom.job-limit", "slot1_1"), tuple("oom.unknown", "slot1_2"));
    }

    @Test
    void aJobThatAteTheNodeIsNotCleared() {
        IntFunction<String> summary = kib -> verdict(
                        kills("Out of memory: Killed process 7 (job)" + SIZES.replace("2048", "" + kib))
                                .get(0),
                        run("1.0", 1, 0))
                .summary();
        assertThat(summary.apply(1 << 19))
                .contains("The process used 512 MiB; the job was given 1,024 MiB", "was not the cause");
        assertThat(summary.apply(1 << 22))
                .endsWith("The job was using 4,096 MiB, more than the 1,024 MiB that it was given.");
    }

    @Test
    void aRecentKernelsV1ReportSaysWhatFilledTheSlot() {
        assertThat(verdicts(
                                HEADER,
                                "Memory cgroup stats for " + SLOT + ":",
                                "rss 0",
                                "shmem 0",
                                "total_rss " + GIB,
                                "total_shmem " + MIB,
                                summary(SLOT, SLOT),
                                KILLED)
                        .get(0)
                        .summary())
                .endsWith("The cgroup held 1,024 MiB of private memory.");
    }

    @Test
    void aHeaderWhoseVictimWasAlreadyExitingIsNotPinnedOnTheNextKill() {
        assertThat(verdicts(HEADER, summary(SLOT, SLOT), KILLED.replace("7", "8")))
                .extracting(Finding::kind, Finding::slot)
                .containsExactly(tuple("oom.unknown", null));
    }

    @Test
    void aSubCgroupsNameCannotBlameAnotherSlot() {
        String forged = SLOT + "/x,task_memcg=/htcondor/condor_x_slot1_9@wn1";
        assertThat(verdicts(HEADER, summary(forged, forged), KILLED))
                .extracting(Finding::kind, Finding::slot)
                .containsExactly(tuple("oom.nested", "slot1_1"));
    }

    @Test
    void onlyTheKernelsOwnRecordsCount() {
        assertThat(KernelRecord.parse("11,5,1000,-;" + KILLED)).isNull();
        assertThat(KernelRecord.parse("3,5,1000,-,caller=T1;" + KILLED)).isEqualTo(new KernelRecord(5, 1, KILLED));
    }

    @Test
    void aWriteBacklogOrAnUnfairLimitIsNotTheOwnersFault() {
        OomKill dirty = kills(
                        HEADER,
                        "memory: usage 1048576kB, limit 1048576kB, failcnt 1",
                        "Memory cgroup stats for " + SLOT + ":",
                        "anon " + 600 * MIB + "\\x0afile_dirty " + 400 * MIB,
                        summary(SLOT, SLOT),
                        KILLED)
                .get(0);
        Finding finding = verdict(dirty, run("1.0", 1, 1));
        assertThat(finding.summary())
                .endsWith("The cgroup held 600 MiB of private memory and 400 MiB of unwritten file data.");
        assertThat(finding.remedy()).startsWith("The disk could not keep up");
        OomKill low = kills(HEADER, "memory: usage 1024kB, limit 1024kB, failcnt 1", summary(SLOT, SLOT), KILLED)
                .get(0);
        assertThat(verdict(low, run("1.0", 1, 1)).remedy()).contains("did not exceed its request");
    }

    @Test
    void aChargeThatNoKeyExplainsIsNotPutOnTheProgram() {
        OomKill pinned = kills(
                        HEADER,
                        "memory: usage 1048576kB, limit 1048576kB, failcnt 1",
                        "Memory cgroup stats for " + SLOT + ":",
                        "anon " + 200 * MIB + "\\x0akernel " + 4 * MIB,
                        summary(SLOT, SLOT),
                        KILLED)
                .get(0);
        Finding finding = verdict(pinned, run("1.0", 1, 1));
        assertThat(finding.summary()).contains("820 MiB of something that the kernel's report does not name");
        assertThat(finding.remedy()).doesNotContain("file system", "should request");
        assertThat(finding.ownerNote()).isNull();
    }

    @ParameterizedTest
    @CsvSource({
        "25.0.13, 2, '', 100, true",
        "25.0.13, 2, false, 100, false",
        "23.9.6, 2, '', 100, false",
        "23.9.6, 2, '', 960, true",
        "25.0.13, 1, '', 960, false"
    })
    void htcondorIsSaidToBlameTheJobOnlyWhereItWill(
            String version, int cgroupVersion, String alwaysHold, long usedMiB, boolean blames) {
        OomKill kill = kills("Out of memory: Killed process 7 (job)" + SIZES.replace("2048", "" + usedMiB * 1024))
                .get(0);
        Finding finding = OomVerdict.of(
                kill,
                new KillContext(
                        cgroupVersion,
                        0L,
                        run("1.0", 1, 0),
                        null,
                        CondorVersion.find(version),
                        CondorConfig.parse("STARTER_ALWAYS_HOLD_ON_OOM = " + alwaysHold),
                        Map.of()));
        assertThat(finding.summary().contains("HTCondor will tell the owner")).isEqualTo(blames);
        assertThat(finding.ownerNote())
                .startsWith("Your job 1.0 had a process killed at 1970-01-01 00:00:00 UTC because the node")
                .contains(usedMiB + " MiB of the 1,024 MiB");
    }

    @ParameterizedTest
    @CsvSource({
        "anon=100 shmem=0 active_anon=40 inactive_anon=60 unevictable=920, 920 MiB of locked file pages and 100 MiB of private memory",
        "anon=600 shmem=0 active_anon=0 inactive_anon=100 unevictable=920, 600 MiB of private memory and 420 MiB of locked file pages",
        "anon=0 shmem=0 file_dirty=900 active_anon=0 inactive_anon=0 unevictable=1020, '1,020 MiB of locked file pages'",
        "unevictable=0 total_rss=100 total_shmem=0 total_active_anon=0 total_inactive_anon=100 total_unevictable=920, 920 MiB of locked file pages and 100 MiB of private memory",
        "anon=520 shmem=500 active_anon=0 inactive_anon=0 unevictable=1020, 520 MiB of private memory and 500 MiB of shared memory or tmpfs"
    })
    void lockedPagesAreTheJobsOwnAndCountOnce(String statsMiB, String held) {
        String stats = Pattern.compile("=(\\d+)")
                .matcher(statsMiB.replace(" ", "\\x0a"))
                .replaceAll(mib -> " " + Long.parseLong(mib.group(1)) * MIB);
        OomKill kill = kills(
                        HEADER,
                        "memory: usage 1048576kB, limit 1048576kB, failcnt 1",
                        "Memory cgroup stats for " + SLOT + ":",
                        "kernel " + 4 * MIB + "\\x0a" + stats,
                        summary(SLOT, SLOT),
                        KILLED)
                .get(0);
        Finding finding = verdict(kill, run("1.0", 1, 1));
        assertThat(finding.summary()).contains("The cgroup held " + held + ".").doesNotContain("file system");
        assertThat(finding.summary().contains("Locked pages are the job's own")).isEqualTo(held.contains("locked"));
        assertThat(finding.ownerNote()).endsWith("Please request more.");
    }

    @Test
    void whatAnEarlierJobLeftIsNotPutOnThisOne() {
        OomKill kill = kills(
                        HEADER,
                        "memory: usage 1048576kB, limit 1048576kB, failcnt 1",
                        summary(SLOT, SLOT),
                        KILLED.replace("2048", "900000"))
                .get(0);
        assertThat(verdict(kill, run("1.0", 1, 1)).ownerNote()).endsWith("Please request more.");
        assertThat(verdict(kill, run("1.0", 1, 1).knownAs(run("1.0", 1, 1).job(), 600 * MIB))
                        .ownerNote())
                .endsWith("unchanged.");
    }

    @ParameterizedTest
    @CsvSource({"3000, services", "300, unknown"})
    void servicesAreNamedOnlyWhenTheyExplainTheKill(long servicesMiB, String cause) {
        Run run = run("1.0", 1, 0);
        NodeAtKill node = new NodeAtKill(
                4 * GIB, 4 * GIB, List.of(run), List.of(new ServiceMemory("squid.service", servicesMiB * MIB, null)));
        assertThat(node.cause(run, 1000 * MIB).name()).isEqualTo(cause);
    }

    @Test
    void aKillIsPinnedOnTheRunThatWasThereAndNotOnItsSuccessor() {
        KillLedger ledger = new KillLedger(2);
        OomKill kill = kills(HEADER, summary(SLOT, SLOT), KILLED).get(0);
        ledger.update(List.of(run("1.0", 0, 0)), 0L, 0, 0);
        assertThat(ledger.update(List.of(run("2.0", 0, 0)), 1L, 1, 100)).isEmpty();
        assertThat(ledger.victimOf(kill, 100).id()).isEqualTo("1.0");
        assertThat(ledger.update(List.of(run("2.0", 0, 0)), 1L, 1, 10_000)).isEmpty();
        assertThat(ledger.victimOf(kill, 10_000)).isNull();
    }

    @Test
    void aKillThatEitherOfTwoRunsMayHaveHadIsPinnedOnNeither() {
        KillLedger ledger = new KillLedger(2);
        OomKill kill = kills(HEADER, summary(SLOT, SLOT), KILLED).get(0);
        ledger.update(List.of(run("1.0", 0, 0)), 0L, 0, 0);
        ledger.update(List.of(run("2.0", 1, 1)), 1L, 1, 100);
        assertThat(ledger.victimOf(kill, 100)).isNull();
    }

    @Test
    void aKillThatTheLogMissedIsReportedOnceFromTheCounters() {
        KillLedger ledger = new KillLedger(2);
        ledger.update(List.of(run("1.0", 0, 0)), 5L, 0, 0);
        assertThat(ledger.update(List.of(run("1.0", 2, 1)), 7L, 0, 2000)).isEmpty();
        assertThat(ledger.update(List.of(), 7L, 0, 6000))
                .extracting(Finding::kind, Finding::jobId)
                .containsExactly(tuple("oom.job-limit", "1.0"));
        assertThat(ledger.update(List.of(), 8L, 0, 8000)).isEmpty();
        assertThat(ledger.update(List.of(), 8L, 0, 12_000))
                .extracting(Finding::kind, Finding::jobId)
                .containsExactly(tuple("oom.unknown", null));
        assertThat(ledger.update(List.of(), 8L, 0, 20_000)).isEmpty();
    }
}
