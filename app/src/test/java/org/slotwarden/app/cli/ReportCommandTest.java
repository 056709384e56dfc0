package org.slotwarden.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slotwarden.app.ssh.Sshd;
import org.slotwarden.protocol.wire.Wire;

@Timeout(120)
class ReportCommandTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    private int run(Path home, String words) {
        return ConsoleCommand.run(
                Map.of("HOME", home.toString()),
                new PrintWriter(out),
                new PrintWriter(err),
                ("report " + words).split(" ", -1));
    }

    @Test
    void theDemoHasAWeekToCompareWithAndSavings(@TempDir Path home) {
        assertThat(run(home, "--demo")).isZero();
        assertThat(out.toString())
                .contains(
                        "simulated demo fleet",
                        "13 of 13 nodes answered",
                        "Yes: the share never used fell",
                        "more jobs at once",
                        "| assemble (genomics) |");
    }

    @Test
    void thirtyDaysAreThirtyAndDatesMustMakeSense(@TempDir Path home) throws IOException {
        assertThat(run(home, "--demo --json --since 30d")).isZero();
        JsonNode days = Wire.JSON.readTree(out.toString()).at("/history/days");
        assertThat(days).hasSize(30);
        assertThat(days.at("/29/day").asText())
                .isEqualTo(LocalDate.now(ZoneOffset.UTC).toString());

        for (String words : List.of("--from 2027-02-30", "--from 2020-01-02 --to 2020-01-01", "--to 1.1.2027"))
            assertThat(run(home, "--demo " + words)).isEqualTo(2);
        assertThat(err.toString())
                .contains("there is no such day", "expected a day from which", "expected a date such as");
    }

    @Test
    void itFailsOnlyIfNoNodeAnswers(@TempDir Path directory) throws IOException {
        try (Sshd sshd = new Sshd(directory)) {
            sshd.authorize(sshd.home.resolve(".ssh/id_ed25519"), "ed25519", "");
            assertThat(run(sshd.home, "--html --accept-new " + sshd.target().name()))
                    .isZero();
            assertThat(out.toString()).startsWith("<!DOCTYPE html>").contains("1 of 1 node answered");
            sshd.stop();
            assertThat(run(sshd.home, sshd.target().name())).isOne();
            assertThat(out.toString()).contains("0 of 1 node answered", "Connection refused");
            assertThat(err.toString()).contains("no node answered");
        }
    }
}
