package org.slotwarden.core.condor.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobAnswerTest {
    private static final String KILLED =
            "HoldReasonCode = 34;HoldReasonSubCode = 102;HoldReason = \"Job has gone over cgroup memory limit of 2048 megabytes. Last measured usage: ";

    private static JobUsage job(String attributes) throws IOException {
        List<JobAd> ads = new ArrayList<>();
        JobAdReader.read(
                new StringReader(
                        ("ClusterId = 7;ProcId = 0;RequestMemory = 2048;RemoteWallClockTime = 3600;JobCurrentStartDate = 5000;"
                                        + attributes)
                                .replace(';', '\n')),
                ads::add);
        return JobUsage.of(ads.get(0));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            value = {
                "JobStatus = 4;ExitCode = 0;ExitBySignal = false;ExitSignal = 9 # SUCCEEDED",
                "JobStatus = 4;ExitCode = 1;MemoryUsage = 30 # OTHER",
                "JobStatus = 4;ExitBySignal = true;ExitSignal = 11;MemoryUsage = 2000 # OTHER",
                "JobStatus = 4;ExitCode = 137;MemoryUsage = 2040 # OUT_OF_MEMORY",
                "JobStatus = 4;ExitBySignal = true;ExitSignal = 9;MemoryUsage = 300 # OTHER",
                "JobStatus = 3;RemoveReason = \"via condor_rm (by user memory)\";MemoryUsage = 2040 # OTHER",
                "JobStatus = 3;RemoveReason = \"PeriodicRemove expression 'ResidentSetSize > X || RemoteWallClockTime > 9' evaluated to TRUE\";MemoryUsage = 2500 # OUT_OF_MEMORY",
                "JobStatus = 3;RemoveReason = \"PeriodicRemove expression 'ResidentSetSize > X || RemoteWallClockTime > 9' evaluated to TRUE\";MemoryUsage = 500 # OTHER",
                "JobStatus = 5;HoldReasonCode = 34;HoldReasonSubCode = 104;MemoryUsage = 2040 # OTHER",
                "JobStatus = 5;HoldReasonCode = 26;HoldReason = \"Disk usage exceeded request_disk\";MemoryUsage = 2040 # OTHER",
                "JobStatus = 5;HoldReasonCode = 3;HoldReason = \"used too much RAM\" # OUT_OF_MEMORY",
                "JobStatus = 5;HoldReasonCode = 13;HoldReason = \"reading /data/memory.dat: no such file\" # OTHER",
                "JobStatus = 5;HoldReasonCode = 21;HoldReason = \"Held by ann, an operator of the execute node.\";MemoryUsage = 2040 # OTHER",
                "JobStatus = 5;" + KILLED + "700 megabytes.\";SlotwardenMemoryUsage = 600 # WITHIN_REQUEST",
                "JobStatus = 5;" + KILLED + "2048 megabytes.\";SlotwardenMemoryUsage = 600 # OUT_OF_MEMORY",
                "JobStatus = 5;" + KILLED
                        + "2048 megabytes.\";SlotwardenMemoryUsage = 600;SlotwardenLimitUsage = 2048 # WITHIN_REQUEST",
                "JobStatus = 5;" + KILLED
                        + "2048 megabytes.\";SlotwardenMemoryUsage = 2050;SlotwardenLimitUsage = 2048 # OUT_OF_MEMORY",
                "JobStatus = 5;" + KILLED + "700 megabytes.\" # OUT_OF_MEMORY",
                "JobStatus = 2;LastHoldReasonCode = 34 # NONE"
            })
    void howAJobEndedGoesByItsEvidence(String attributes, JobUsage.End end) throws IOException {
        assertThat(job(attributes).end()).isEqualTo(end);
    }

    @Test
    void aTruePeakIsPreferredUnlessItIsOfAnEarlierRun() throws IOException {
        String both =
                "JobStatus = 4;ExitCode = 0;MemoryUsage = 2048;CondorVersion = \"$CondorVersion: 23.9.6 $\";SlotwardenMemoryUsage = 300;SlotwardenStartUsage = ";
        assertThat(JobAnswer.of(job(both + "5001;SlotwardenLimitUsage = 2048")).text())
                .contains("its peak was 300 MiB without page cache", "{384, 2048, 4096}");
        assertThat(JobAnswer.of(job(both + "1000")).text())
                .contains("its peak was 2,048 MiB.", "HTCondor 23.9.6 also counts page cache", "no reason to change");
    }

    @Test
    void aStalePeakDoesNotPutAnOverrunDownToItsNode() throws IOException {
        String stale = "JobStatus = 5;" + KILLED
                + "2048 megabytes.\";SlotwardenMemoryUsage = 51;SlotwardenLimitUsage = 2048;ImageSize_RAW = 2099200;";
        assertThat(JobAnswer.of(job(stale + "CondorVersion = \"$CondorVersion: 25.14.1 $\""))
                        .text())
                .contains("its peak was 2,050 MiB without page cache", "It ran out of memory");
        assertThat(JobAnswer.of(job(stale + "CondorVersion = \"$CondorVersion: 23.9.6 $\""))
                        .text())
                .contains("its peak was 51 MiB", "Either it then grew too fast")
                .doesNotContain("probably at fault");
    }

    @Test
    void aVictimOfItsNodeIsToldNotToRequestMore() throws IOException {
        JobAnswer answer = JobAnswer.of(
                job("JobStatus = 5;" + KILLED + "700 megabytes.\";SlotwardenMemoryUsage = 600;RemoteUserCpu = 1800"));
        assertThat(answer.text()).contains("the node was probably at fault", "used 0.5 on average");
        assertThat(answer.submitLines()).isNull();
    }
}
