package org.slotwarden.daemon.runtime;

import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.util.Map;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.text.Causes;

/** What the agent tells and asks its service manager. Java 17 has no unix datagrams, so it uses systemd's tools. */
public final class Systemd {
    public static final String UNIT = "slotwarden-agent.service";

    private Systemd() {}

    public static boolean present() {
        return System.getenv("NOTIFY_SOCKET") != null;
    }

    public static void tell(String state) {
        try {
            if (present()) Commands.run(10, "systemd-notify", state).orThrow();
        } catch (IOException e) {
            Log.warn(Causes.of(e));
        }
    }

    /** Without --runtime, systemd would keep a file that overrides the site's own for good, even after an undo. */
    public static void setMemoryMax(String unit, Limit limit) throws IOException {
        Commands.run(
                        30,
                        "systemctl",
                        "set-property",
                        "--runtime",
                        "--",
                        unit,
                        "MemoryMax=" + (limit.finite() ? limit.bytes() : "infinity"))
                .orThrow();
    }

    /** The named properties of a unit, omitting any that this systemd does not have. */
    public static Map<String, String> properties(String unit, String... names) throws IOException {
        return Commands.run(30, "systemctl", "show", "--property=" + String.join(",", names), "--", unit)
                .orThrow()
                .lines()
                .map(line -> line.split("=", 2))
                .filter(parts -> parts.length == 2)
                .collect(toMap(parts -> parts[0], parts -> parts[1], (first, second) -> first));
    }

    /** Whether the stop that is under way is the first half of a restart. A signal alone does not say. */
    public static boolean restarting() {
        try {
            return present()
                    && Commands.run(10, "systemctl", "list-jobs", "--no-legend", UNIT)
                            .orThrow()
                            .contains("restart");
        } catch (IOException e) {
            Log.warn(Causes.of(e));
            return false;
        }
    }
}
