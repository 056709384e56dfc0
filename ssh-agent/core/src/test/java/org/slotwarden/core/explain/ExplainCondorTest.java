package org.slotwarden.core.explain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.slotwarden.core.explain.Logs.explain;
import static org.slotwarden.core.explain.Logs.only;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotwarden.protocol.model.Finding;

/** What HTCondor's users paste. */
class ExplainCondorTest {
    private static final String OVER =
            "Job has gone over cgroup memory limit of 2048 megabytes. Last measured usage: 310 megabytes.  Consider resubmitting with a higher request_memory.";
    private static final String FROM = "Error from slot1_3@wn1: ";

    private static List<String> forms(String reason) {
        return List.of(
                "012 (812.004.000) 03/10 08:15:03 Job was held.\n\t" + reason + "\n\tCode 34 Subcode 0\n...\n",
                "> 012 (812.004.000) 2026-03-10T08:15:03.120+01:00 Job was held.\n> " + reason + "\n> ...\n",
                " ID OWNER HELD_SINCE HOLD_REASON\n 812.4   alice   3/10 08:10 " + reason,
                "812.4 alice 12/10 08:10 34/102 " + reason,
                "812.004:  Job is held.\n\nHold reason: " + reason,
                "ClusterId = 812\nHoldReason = \"" + reason + "\"\nHoldReasonCode = 34\nProcId = 4\n",
                "[\n{\n  \"ClusterId\": 812,\n  \"HoldReason\": \"" + reason.replace("/", "\\/")
                        + "\",\n  \"NumHoldsByReason\": {\n    \"X\": 1\n  },\n  \"ProcId\": 4\n}\n]",
                "{\"ClusterId\":812,\"HoldReason\":\"" + reason + "\",\"ProcId\":4}",
                "03/10/26 08:15:03 (812.4) (77): Job 812.4 going into Hold state (code 34,102): " + reason);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                OVER + "|oom.reported|at a limit of 2,048 MiB. HTCondor last measured its use as 310 MiB",
                "Job has gone over memory limit of 128 megabytes. Peak usage: 126 megabytes.|oom.reported|limit of 128 MiB",
                "Job has gone over memory limit of 128 megabytes.|oom.reported|limit of 128 MiB",
                "Job has gone over memory limit of 12|oom.reported|slot1_3 of wn1. HTCondor can",
                "Job has encountered an out-of-memory event.|oom.reported|kernel log",
                "Docker job has gone over memory limit of 512 Mb|oom.reported|limit of 512 MiB",
                "Job was OOM killed by cgroup memory limit before it could start. Consider requesting more memory.|oom.reported|before its program",
                "Used 2,300 MiB of its own memory and swap (page cache not counted); the limit is 2,048 MiB. It was stopped there.|job.over-limit|by Slotwarden in slot1_3 of wn1, at a limit of 2,048 MiB. It had used 2,300 MiB",
                "memory usage exceeded request_memory|job.over-limit|no kill by the kernel",
                "The system macro SYSTEM_PERIODIC_HOLD expression 'ResidentSetSize > 1024 * RequestMemory' evaluated to TRUE|job.over-limit|by a rule"
            })
    void aHoldForMemoryIsReadInEveryForm(String reason, String kind, String words) throws IOException {
        for (String text : forms(FROM + reason)) {
            Finding finding = only(text);
            assertThat(finding)
                    .as(text)
                    .extracting(Finding::kind, Finding::jobId, Finding::slot)
                    .containsExactly(kind, "812.4", "slot1_3");
            assertThat(finding.summary()).contains("812.4 was held", words);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Job has exceeded request_disk (1.0 GB). Consider increasing the value of request_disk.",
                "Failed to execute '/home/a/memory': (errno=12: 'Cannot allocate memory')",
                "Transfer output files failure: /data/over/memory.txt",
                "Job exceeded its memory or run time",
                "The job attribute PeriodicHold expression 'MemoryUsage > 9 || NumJobStarts > 3' evaluated to TRUE",
                "via condor_hold (by user alice)"
            })
    void anyOtherHoldIsOnlyQuoted(String reason) throws IOException {
        for (String text : forms(FROM + reason))
            assertThat(explain(text))
                    .as(text)
                    .isEqualTo(new Explanation(
                            List.of(),
                            List.of(LogNotes.NOT_IN_CONDORS, "Job 812.4 was held with this reason: " + reason)));
    }

    @Test
    void eachAttemptInAnEventLogCountsOnce() throws IOException {
        String attempt = """
                001 (812.004.000) 2026-03-10 08:01:12 Job executing on host: <192.0.2.11:9618>
                \tSlotName: slot1_%d@glidein_7@wn1
                ...
                007 (812.004.000) 2026-03-10 08:15:03 Shadow exception!
                \t%2$s
                ...
                012 (812.004.000) 2026-03-10 08:15:03 Job was held.
                \t%2$s
                ...
                013 (812.004.000) 2026-03-10 08:20:00 Job was released.
                ...
                """;
        assertThat(explain(attempt.formatted(1, OVER) + attempt.formatted(2, OVER))
                        .findings())
                .extracting(finding -> finding.summary().replaceFirst(",.*", ""))
                .containsExactly(
                        "Job 812.4 was held for an OOM kill in slot1_1 of wn1",
                        "Job 812.4 was held for an OOM kill in slot1_2 of wn1");
    }

    @Test
    void aStarterLogGivesEachKillItsOwnJob() throws IOException {
        List<Finding> findings = explain("""
                03/10/26 08:01:12 (pid:7) Starting a VANILLA universe job with ID: 812.4
                03/10/26 08:15:03 (pid:7) Job was held due to OOM event: %s
                03/10/26 08:16:00 (pid:8) ** condor_starter (CONDOR_STARTER) STARTING UP
                03/10/26 08:17:00 (pid:8) Docker job has gone over memory limit of 512 Mb, going on hold
                03/10/26 08:18:00 (pid:9) Starting a VANILLA universe job with ID: 900.0
                03/10/26 08:18:30 (pid:9) ProcFamilyDirectCgroupV2::checking if pid 10 was oom killed... oom_count was 0
                03/10/26 08:19:00 (pid:9) Evicting job because system is out of memory, even though the job is below requested memory: Usage is 100 Mb limit is 2147483648
                """.formatted(OVER)).findings();
        assertThat(findings)
                .extracting(Finding::jobId, finding -> finding.evidence().get("limitBytes"))
                .containsExactly(tuple("812.4", 2048 * MIB), tuple(null, 512 * MIB), tuple("900.0", 2048 * MIB));
        assertThat(findings.get(2).summary()).contains("the node had run out").doesNotContain("held");
    }

    @Test
    void adsAreKeptApartAndAnExpressionIsNoHold() throws IOException {
        assertThat(explain("""
                $ condor_q -long -constraint 'regexp("Job has gone over memory", LastHoldReason)'
                ClusterId = 1
                PeriodicRelease = regexp("Job has gone over memory limit", HoldReason)
                ProcId = 0

                ClusterId = 2
                LastHoldReason = "%s"
                LastRemoteHost = "slot1_9@later"
                ProcId = 0
                """.formatted(OVER)).findings())
                .extracting(Finding::summary)
                .singleElement()
                .asString()
                .startsWith("Job 2.0 was held earlier for an OOM kill, at");
    }
}
