package org.slotwarden.daemon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.daemon.runtime.Commands;
import org.slotwarden.protocol.wire.Wire;

class AgentCommandTest {
    private static final String HEALTHY = "../core/src/test/captures/v2-healthy.tar.gz";

    @TempDir
    Path temp;

    private record Result(int status, String out, String err) {}

    private Result run(String... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Places places = new Places(temp.resolve("root"), temp, temp, temp, temp, "slotwarden", "slotwarden-admin", "");
        return new Result(
                AgentCommand.run(places, new PrintWriter(out), new PrintWriter(err), args),
                out.toString(),
                err.toString());
    }

    @Test
    void inspectPrintsThePromisedJson() throws IOException {
        JsonNode report = Wire.JSON.readTree(run("inspect", HEALTHY, "--json").out());
        assertThat(report.get("cgroupVersion").asInt()).isEqualTo(2);
        assertThat(Stream.of("name", "jobId", "owner", "provisionedBytes", "usedBytes", "cacheBytes", "swapBytes")
                        .map(key -> report.at("/slots/0/" + key).asText()))
                .containsExactly("slot1_1", "1.0", "alice@wn001.example.org", "268435456", "1093632", "266043392", "0");
        assertThat(report.get("findings").isArray()).isTrue();
    }

    @Test
    void aCaptureOfANodeReadsAsThatNodeDoes() throws IOException {
        Commands.run(
                        30,
                        "tar",
                        "-C",
                        Files.createDirectory(temp.resolve("root")).toString(),
                        "-xzf",
                        HEALTHY)
                .orThrow();
        Path file = temp.resolve("now.tar.gz");
        assertThat(run("capture", file.toString()).status()).isZero();
        String live = run("inspect").out();
        assertThat(live).contains("slot1_2", "100 MiB", "Jobs and owners are unknown");
        assertThat(run("inspect", file.toString()).out().lines().limit(5))
                .containsExactlyElementsOf(live.lines().limit(5).toList());
        assertThat(run("doctor").out())
                .contains("ok    memory cgroups: v2", "FAIL  daemon", "fix: systemctl enable --now slotwarden-agent");
    }

    @Test
    void doctorReportsWhatSelinuxHasLatelyDenied() throws IOException {
        Path root = temp.resolve("root");
        Files.writeString(
                Files.createDirectories(root.resolve("sys/fs/selinux")).resolve("enforce"), "1");
        Path log = Files.createDirectories(root.resolve("var/log/audit")).resolve("audit.log");
        String form =
                "type=AVC msg=audit(%d.123:45): avc:  denied  { read } for  pid=9 comm=\"condor_startd\" name=\"%s\" tclass=file permissive=%d\n";
        long now = System.currentTimeMillis() / 1000;
        Files.writeString(
                log,
                form.formatted(now - 200_000, "holds.conf", 0)
                        + form.formatted(now, "other.conf", 0)
                        + form.formatted(now, "holds.conf", 1));
        assertThat(run("doctor").out()).contains("ok    SELinux");
        Files.writeString(log, form.formatted(now, "holds.conf", 0), StandardOpenOption.APPEND);
        assertThat(run("doctor").out())
                .contains("FAIL  SELinux: 1 denied", "{ read }", "holds.conf", "fix: restorecon");
    }

    @Test
    void theManualPageAndTheCompletionNameEveryCommand() throws IOException {
        String page = Files.readString(Path.of("../../installers/agent/root/usr/share/man/man8/slotwarden-agent.8"));
        List<String> commands = run("--help")
                .out()
                .lines()
                .dropWhile(line -> !line.equals("Commands:"))
                .filter(line -> line.matches("  \\w.*"))
                .map(line -> line.strip().split(" ", -1)[0])
                .toList();
        assertThat(commands)
                .contains("doctor")
                .allSatisfy(command -> assertThat(page).containsPattern("(?m)^\\.B[RI]? \"?" + command + "\\b"));
        assertThat(run("completion").out()).contains(commands);
    }

    @Test
    void theDefaultPolicyIsAValidFileWithoutADaemon() throws IOException {
        Result shown = run("policy", "show", "--default");
        assertThat(shown.out()).contains("\"mode\": \"observe\"");
        assertThat(run(
                        "policy",
                        "check",
                        Files.writeString(temp.resolve("p.json"), shown.out()).toString()))
                .isEqualTo(shown);
    }

    @Test
    void checkAnswersInOneLineWithANagiosStatusEvenWhenItFails() {
        assertThat(run("check"))
                .satisfies(result -> assertThat(result.out())
                        .hasLineCount(1)
                        .startsWith("SLOTWARDEN CRITICAL - the agent is not running"))
                .extracting(Result::status)
                .isEqualTo(2);
        assertThat(run("check", "--loud"))
                .isEqualTo(new Result(3, "SLOTWARDEN UNKNOWN - Unknown option: '--loud'\n", ""));
        assertThat(run("policy", "check").status()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "|2|subcommand",
                "frobnicate|2|frobnicate",
                "policy|2|subcommand",
                "inspect nowhere.tgz|2|nowhere.tgz: no such file",
                "inspect pom.xml|2|pom.xml: not a whole",
                "policy check nowhere.json|2|nowhere.json: no such file",
                "policy check pom.xml|2|pom.xml, line 1",
                "policy check src|2|src: ",
                "policy set mode=strict|2|strict",
                "policy set mode|2|KEY=VALUE",
                "policy set colour=red|2|colour",
                "capture no/where/x.tgz|2|no/where",
                "policy set mode=hard|1|not running",
                "policy show|1|not running",
                "incidents|1|not running",
                "audit|1|not running",
                "runs 1.0|1|not running",
                "fix seven|2|seven",
                "close --yes|2|needs --reason",
                "policy set htcondor.MEMORY=lots|2|MEMORY is",
                "attach|1|not running"
            })
    void aFailureIsOneLineWithItsCauseAndStatus(String command, int status, String cause) throws IOException {
        Files.createDirectory(temp.resolve("root"));
        Result result = run(command == null ? new String[0] : command.split(" ", -1));
        assertThat(result.status()).isEqualTo(status);
        assertThat(result.err()).hasLineCount(1).contains(cause);
        assertThat(result.out()).isEmpty();
    }
}
