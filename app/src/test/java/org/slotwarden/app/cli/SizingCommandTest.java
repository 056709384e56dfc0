package org.slotwarden.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.protocol.wire.Wire;

class SizingCommandTest {
    private static final String JOB = """
            {"Owner": "alice", "Cmd": "/home/alice/fit", "JobStatus": 4, "RemoteWallClockTime": 3600.0, "Args": "café",
             "RequestMemory": "\\/Expr(MemoryUsage * 2)\\/", "MemoryProvisioned": 4096, "ToE": {"Owner": "nested"},
             "MemoryUsage": "\\/Expr(((ResidentSetSize + 1023) / 1024))\\/", "ResidentSetSize": 1250000,
             "residentsetsize_raw": 1024000, "CondorVersion": "$CondorVersion: 23.9.6 2024-08-08 $"}""";

    @TempDir
    Path home;

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    private int run(String history, String... options) throws IOException {
        // Not UTF-8, as a user's arguments may not be.
        Path file = Files.writeString(home.resolve("history.json"), history, StandardCharsets.ISO_8859_1);
        return ConsoleCommand.run(
                Map.of("HOME", home.toString()),
                new PrintWriter(out),
                new PrintWriter(err),
                Stream.concat(Stream.of("sizing", "--history", file.toString()), Stream.of(options))
                        .toArray(String[]::new));
    }

    private static String times(int jobs, String ad) {
        return "[" + String.join(",\n", Collections.nCopies(jobs, ad)) + "]\n";
    }

    @Test
    void jsonHasEachClassWithEnoughJobs() throws IOException {
        String removed = JOB.replace("\"JobStatus\": 4", "\"JobStatus\": 3");
        assertThat(run(times(200, JOB) + times(7, removed) + times(5, JOB.replace("alice", "bob")), "--json"))
                .isZero();
        assertThat(out.toString()).isEqualToIgnoringWhitespace("""
                {"classes": [{"owner": "alice", "name": "fit", "jobs": 200, "requestMiB": 1000, "retryMiB": [1500, 3000, 6144],
  "oldRequestMiB": 4096, "cores": 1, "cacheMiB": 0}]}""");
        assertThat(err.toString())
                .contains("205 jobs came from HTCondor 23.9.6, which counts page cache", "Left out 7 jobs");
    }

    @Test
    void theNoteHasTheLinesThatTheScheddKnows() throws IOException {
        run(times(200, JOB.replace("23.9.6", "25.0.3")));
        assertThat(out.toString())
                .contains("{1000, 1500, 3000, 6144}[min({NumJobStarts, 3})]", "periodic_release = ")
                .doesNotContain("retry_request_memory");
        run(times(200, JOB.replace("23.9.6", "25.6.1")));
        assertThat(out.toString())
                .endsWith("request_memory = 1000 MB\nretry_request_memory = 1500 MB, 3000 MB, 6144 MB\n");
        assertThat(err.toString()).isEmpty();
    }

    @Test
    void jobsHeldForMemoryRaiseTheRequest() throws IOException {
        run(times(30, JOB)
                + times(30, JOB.replace("\"JobStatus\": 4", "\"JobStatus\": 3, \"LastHoldReasonCode\": 34")));
        assertThat(out.toString()).contains("30 ran out of memory", "need more than they request");
    }

    private JsonNode classes(String file) throws IOException {
        out.getBuffer().setLength(0);
        assertThat(run(Files.readString(Path.of("src/test/resources/histories", file)), "--json"))
                .isZero();
        return Wire.JSON.readTree(out.toString()).path("classes");
    }

    @ParameterizedTest
    @CsvSource({
        "dag-one-batch.json, split_*, 54, 380, 450",
        "name-per-job.json, map_reads-*, 40, 1080, 1200",
        "long.txt, fit, 22, 1070, 1250",
        "site-memory-hold.json, search, 45, 3600, 12000"
    })
    void realWorkflowsGetOneAdviceForEachStepThatIsLargeEnough(
            String file, String name, int jobs, int leastMiB, int mostMiB) throws IOException {
        assertThat(classes(file)).singleElement().satisfies(one -> {
            assertThat(one.path("name").asText()).isEqualTo(name);
            assertThat(one.path("jobs").asInt()).isEqualTo(jobs);
            assertThat(one.path("requestMiB").asInt()).isBetween(leastMiB, mostMiB);
        });
    }

    @Test
    void theLinesRetryOnTheSitesOwnHoldWhateverTheVersion() throws IOException {
        run(Files.readString(Path.of("src/test/resources/histories/site-memory-hold.json"))
                .replace("24.0.7", "25.6.1"));
        assertThat(out.toString())
                .contains(
                        "15 ran out of memory",
                        "(HoldReasonCode =?= 26 && regexp(",
                        "!regexp(\"disk\", HoldReason",
                        "HoldReasonSubCode =!= 104")
                .doesNotContain("retry_request_memory");
    }

    @Test
    void aHistoryFileReadsLikeTheLongFormWhateverItsLineEnds() throws IOException {
        String expected = classes("long.txt").toString();
        out.getBuffer().setLength(0);
        run(
                Files.readString(Path.of("src/test/resources/histories/long.txt"))
                        .replace("\n\n", "\nEnv = \"" + "x".repeat(100_000) + "\"\n*** Offset = 0 ClusterId = 1\n")
                        .replace("\n", "\r\n"),
                "--json");
        assertThat(Wire.JSON.readTree(out.toString()).path("classes")).hasToString(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "[{},~{\"Owner\": \"al|line 2: not valid JSON: it ends too soon",
                "[{},~{}|line 2: not valid JSON: it ends too soon",
                "[{},~~7]|line 3: expected a job's ad, not \"7\"",
                "Owner = \"alice\"~ ID OWNER SUBMITTED|line 2: \"ID OWNER SUBMITTED\" is no attribute",
                "[{},~{\"MemoryUsage\": \"lots\"}]|entry 2, from line 2: MemoryUsage is \"lots\"",
                "[{\"MemoryUsage\": 9, \"RequestMemory\": -5}]|entry 1, from line 1: RequestMemory is -5",
                "[{\"Machine\": \"wn1\"}]|no entry has RequestMemory"
            })
    void aDamagedFileIsRefusedWithItsPlace(String history, String problem) throws IOException {
        assertThat(run(history.replace('~', '\n'))).isEqualTo(2);
        assertThat(err.toString()).contains("history.json: " + problem).hasLineCount(1);
        assertThat(out.toString()).isEmpty();
    }
}
