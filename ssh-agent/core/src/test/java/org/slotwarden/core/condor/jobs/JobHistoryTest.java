package org.slotwarden.core.condor.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringReader;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.slotwarden.core.sizing.Advice;
import org.slotwarden.core.sizing.Sizing;

/** Made-up histories, in the shapes that workflow tools and sites' rules give them. */
class JobHistoryTest {
    /** @param attributes separated by semicolons, with # for the job's number */
    private static String jobs(int count, int peakMiB, String attributes) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < count; i++)
            text.append(
                            "Owner = \"alice\"\nJobStatus = 4\nRequestMemory = 8192\nRemoteWallClockTime = 600.0\nMemoryUsage = ")
                    .append(peakMiB + i)
                    .append('\n')
                    .append(attributes.replace("#", "" + i).replace(";", "\n"))
                    .append("\n\n");
        return text.toString();
    }

    private static List<Advice> advice(String history) throws IOException {
        return Sizing.advise(JobHistory.read(new StringReader(history)).classes());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    DAGNodeName = "preprocess_ID00000#" | DAGNodeName = "findrange_ID00001#"
                    DAGNodeName = "split:#" | DAGNodeName = "combine:#"
                    DAGNodeName = "A#" | DAGNodeName = "B#"
                    DAGNodeName = "step1_#" | DAGNodeName = "step2_#"
                    DAGNodeName = "job#";Cmd = "/bin/trim" | DAGNodeName = "job10#";Cmd = "/bin/assemble"
                    DAGNodeName = "sim_#" | DAGNodeName = "sim_10#";RequestCpus = 8
                    DAGNodeName = "sim_#" | DAGNodeName = "sim_10#";RequestMemory = 16384
                    """)
    void theUnlikeStepsOfOneDagAreAdvisedApart(String small, String large) throws IOException {
        String dag = "JobBatchName = \"flow.dag+77\";Cmd = \"/bin/wrapper\";";

        List<Advice> advice = advice(jobs(40, 300, dag + small) + jobs(30, 5000, dag + large));

        assertThat(advice).extracting(Advice::jobs).containsExactlyInAnyOrder(40L, 30L);
        for (Advice one : advice)
            assertThat(one.requestMiB()).isBetween(one.jobs() == 40 ? 330L : 5020L, one.jobs() == 40 ? 600L : 5600L);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    Cmd = "/tmp/snakejob.call_variants.#.sh" | snakejob.call_variants.*.sh
                    Cmd = "/data/galaxy_4410#.sh" | galaxy_*.sh
                    Cmd = "/data/galaxy_4410#.sh";JobDescription = "bowtie2" | bowtie2
                    JobBatchName = "nf-ALIGN_STAR_(tumour_#b)" | nf-ALIGN_STAR_(*)
                    JobBatchName = "fastqc_SRR12345#" | fastqc_SRR*
                    JobBatchName = "impute_chr#" | impute_chr*
                    JobBatchName = "toil_job_#_sort" | toil_job_*_sort
                    JobBatchName = "fit-2026" | fit-2026
                    """)
    void jobsThatAreEachGivenANameAreOneClass(String names, String expected) throws IOException {
        assertThat(advice(jobs(40, 1000, names))).singleElement().satisfies(one -> {
            assertThat(one.peaks().name()).isEqualTo(expected);
            assertThat(one.jobs()).isEqualTo(40);
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    true | JobStatus = 5;HoldReasonCode = 26;HoldReason = "memory usage exceeded request_memory"
                    true | JobStatus = 3;LastHoldReasonCode = 21;LastHoldReason = "Error from slot1_4@wn7: Job used too much RAM"
                    true | JobStatus = 3;RemoveReason = "Job removed by SYSTEM_PERIODIC_REMOVE due to ResidentSetSize exceeding requested memory."
                    true | JobStatus = 3;LastHoldReasonCode = 3;LastHoldReason = "The job attribute PeriodicHold expression 'MemoryUsage > RequestMemory' evaluated to TRUE"
                    true | JobStatus = 3;LastHoldReasonCode = 34;LastHoldReason = "Docker job has gone over memory limit of 8192 Mb"
                    true | ExitBySignal = true;ExitSignal = 9
                    false | JobStatus = 5;HoldReasonCode = 34;HoldReasonSubCode = 104;HoldReason = "Job has exceeded request_disk"
                    false | JobStatus = 5;HoldReasonCode = 26;HoldReason = "Job exceeded its wall time"
                    false | JobStatus = 3;RemoveReason = "via condor_rm (by user alice)"
                    false | ExitBySignal = true;ExitSignal = 11
                    """)
    void onlyJobsThatWereStoppedForTheirMemoryRaiseTheRequest(boolean forMemory, String ending) throws IOException {
        String history = jobs(30, 1000, "Cmd = \"fit\"") + jobs(15, 8200, "Cmd = \"fit\";" + ending);

        assertThat(advice(history)).singleElement().satisfies(one -> {
            assertThat(one.jobs()).isEqualTo(forMemory ? 45 : 30);
            assertThat(one.requestMiB() > 8192).isEqualTo(forMemory);
        });
    }

    static Stream<UnaryOperator<String>> forms() {
        return Stream.of(
                text -> text.replace("\n\n", "\n*** ProcId = 0 ClusterId = 7 Owner = \"alice\" CompletionDate = 1\n"),
                text -> "\n\n-- Schedd: ap1.example.org : <127.0.0.1:9618?... @ 01/02/27 10:00:00\n" + text,
                text -> text.strip().replace("\n", " \r\n"),
                text -> text.replace("RequestMemory = ", "requestmemory="),
                text -> text.replace(
                        "RequestMemory = 8192",
                        "RequestMemory = ifThenElse(MemoryUsage =!= undefined,MemoryUsage,1)\nMemoryProvisioned = 8192"),
                text -> text.replace(
                        "JobStatus",
                        "Args = \"-n \\\"MemoryUsage = 1\\\"\"\nToE = [ Who = \"itself\"; How = \"OF_ITS_OWN_ACCORD\" ]\nJobStatus"));
    }

    @ParameterizedTest
    @MethodSource("forms")
    void everyLongFormReadsAlike(UnaryOperator<String> form) throws IOException {
        String history = jobs(40, 1000, "Cmd = \"fit\"");

        assertThat(advice(form.apply(history))).hasSize(1).isEqualTo(advice(history));
    }
}
