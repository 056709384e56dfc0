package org.slotwarden.daemon.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.oom.KillerLogParser;
import org.slotwarden.daemon.runtime.Commands;
import org.slotwarden.protocol.wire.Wire;

/** Reads systemd's journal, by fields that only journald can set, so that no user can forge an entry. */
public final class SystemJournal {
    private static final int MAX_PAST_ENTRIES = 20_000;
    private static final long LOOK_FOR_KILLERS_MILLIS = 20_000;
    private static final int FOLLOW_SECONDS = 86_400;

    /** @param killer null for the kernel */
    public record Entry(long epochMillis, @Nullable String killer, String message) {}

    private final Path root;

    SystemJournal(Path root) {
        this.root = root;
    }

    /** Reads the last kernel and killer entries of the previous boot. Fails if the journal is kept in memory only. */
    void readLastBoot(Consumer<Entry> listener) throws IOException {
        read(60, listener, "--boot=-1", "--lines=" + MAX_PAST_ENTRIES, "_TRANSPORT=kernel", "SYSLOG_FACILITY=0", "+");
    }

    /** Never returns. Runs a journalctl process only while a killer service runs. Each start repeats the last entries. */
    void followKillers(Consumer<Entry> listener) {
        try {
            while (true) {
                try {
                    if (killerRuns()) read(FOLLOW_SECONDS, listener, "--boot", "--follow", "--lines=200");
                } catch (IOException endedOrOutOfTime) {
                    // The loop starts journalctl again.
                }
                Thread.sleep(LOOK_FOR_KILLERS_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean killerRuns() {
        return KillerLogParser.KILLERS.stream()
                .anyMatch(killer ->
                        Files.isSymbolicLink(root.resolve("run/systemd/units/invocation:" + killer + ".service")));
    }

    private void read(int timeoutSeconds, Consumer<Entry> listener, String... arguments) throws IOException {
        // journalctl shows this machine's journal, which is the wrong one if the node's root is not "/".
        if (root.getNameCount() > 0) return;
        List<String> command = new ArrayList<>(
                List.of("journalctl", "--quiet", "--output=json", "--output-fields=MESSAGE,_SYSTEMD_UNIT"));
        command.addAll(List.of(arguments));
        KillerLogParser.KILLERS.forEach(killer -> command.add("_SYSTEMD_UNIT=" + killer + ".service"));
        Commands.stream(timeoutSeconds, command, output -> {
            // Without --all, journalctl leaves out any field of more than 4 KiB, which bounds a line.
            BufferedReader lines = new BufferedReader(new InputStreamReader(output, UTF_8));
            for (String line; (line = lines.readLine()) != null; ) {
                JsonNode entry = Wire.JSON.readTree(line);
                String unit = entry.path("_SYSTEMD_UNIT").asText();
                listener.accept(new Entry(
                        entry.path("__REALTIME_TIMESTAMP").asLong() / 1000,
                        unit.isEmpty() ? null : unit.replace(".service", ""),
                        entry.path("MESSAGE").asText()));
            }
        });
    }
}
