package org.slotwarden.daemon.act;

import java.util.Set;

/**
 * What systemd does when the kernel kills a process of a service for memory.
 *
 * @param oomPolicy the unit's OOMPolicy; empty where systemd has none, or does not act on it, as on cgroup v1
 * @param restart the unit's Restart
 */
public record UnitOomPolicy(String oomPolicy, String restart) {
    /** What happens when the service reaches its limit, worded as the end of a sentence. */
    public String consequence() {
        String afterwards = Set.of("always", "on-failure", "on-abnormal").contains(restart)
                ? "starts it again"
                : "does not start it again";
        return switch (oomPolicy) {
            case "stop" ->
                "the kernel kills a process of it. systemd then stops the whole service, and " + afterwards + ".";
            case "kill" -> "the kernel kills the whole service, and systemd " + afterwards + ".";
            default ->
                "the kernel kills a process of it. If that is the main process, the service ends, and systemd "
                        + afterwards + ".";
        };
    }
}
