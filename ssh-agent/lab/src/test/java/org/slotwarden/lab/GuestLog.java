package org.slotwarden.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.TestInfo;

/** Keeps what a guest has logged in {@code target/guest-logs}, so that a failure can be explained after the guest has gone. */
final class GuestLog {
    private GuestLog() {}

    /** @param jobs how many of the newest job logs to keep */
    static void save(Guest guest, TestInfo test, int jobs) throws IOException {
        Path file = Files.createDirectories(Path.of("target", "guest-logs"))
                .resolve(guest.layout() + "-"
                        + test.getTestMethod().orElseThrow().getName() + ".log");
        Files.writeString(
                file,
                guest.run("journalctl -q -u slotwarden-agent -o short-precise; tail -n 60 /var/log/condor/StartLog;"
                        + " timeout 20 condor_status -af:h Name State 'time() - LastHeardFrom';"
                        + " timeout 20 condor_history -startd -limit 40 -af:jh User CompletionDate RemoteWallClockTime JobPid ExitCode ExitSignal;"
                        + " tail -n 30 $(ls -t /home/*/job-*.log | head -n " + jobs + ") </dev/null"));
    }
}
