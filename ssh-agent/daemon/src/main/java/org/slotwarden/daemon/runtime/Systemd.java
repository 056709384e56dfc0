package org.slotwarden.daemon.runtime;

import java.io.IOException;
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
