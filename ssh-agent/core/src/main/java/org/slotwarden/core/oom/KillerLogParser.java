package org.slotwarden.core.oom;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds kills in the messages of systemd-oomd, earlyoom and oomd. Dry runs and kills that failed are left out. */
public final class KillerLogParser {
    static final String SYSTEMD_OOMD = "systemd-oomd";
    public static final String EARLYOOM = "earlyoom";
    public static final String OOMD = "oomd";
    /** Each name is both a program and its service. */
    public static final List<String> KILLERS = List.of(SYSTEMD_OOMD, EARLYOOM, OOMD);

    private static final Pattern SYSTEMD = Pattern.compile("(?:Killed (/.*)|Marked (/.*) for killing) due to (.*)");
    private static final Pattern PRESSURE =
            Pattern.compile("memory pressure for (/.*) being ([\\d.]+%) > ([\\d.]+%) for > (.*) with reclaim activity");
    private static final Pattern SWAP = Pattern.compile("(memory|swap) used .* being more than ([\\d.]+%)");
    private static final Pattern SIGNAL = Pattern.compile(
            "sending SIG(?:TERM|KILL) to process (\\d{1,9})(?: uid \\d+)? \"(.{0,64}?)\": (?:badness|oom_score) .*?VmRSS (\\d{1,9}) MiB.*");
    private static final Pattern EXITED = Pattern.compile("process (?:\\d+ )?exited after .*");
    private static final Pattern RULE = Pattern.compile(
            "(?:oomd kill: |\\[\\S+\\] )?(?:[\\d.]+ ){3}/?(\\S+) +(\\d{1,18}) ruleset:\\[(.*?)\\] detectorgroup:\\[(.*?)\\] (?!killer:\\(dry\\)).*");

    private @Nullable UserspaceKill signalled;

    /** The kill that this message completes, or null. */
    public @Nullable UserspaceKill accept(String killer, String message) {
        return switch (killer) {
            case SYSTEMD_OOMD -> systemd(message);
            case EARLYOOM -> earlyoom(message);
            case OOMD -> oomd(message);
            default -> null;
        };
    }

    /** For a truncated log: the last kill that earlyoom announced, if no outcome has followed; otherwise null. */
    public @Nullable UserspaceKill unconfirmed() {
        return signalled;
    }

    private static @Nullable UserspaceKill systemd(String message) {
        Matcher kill = SYSTEMD.matcher(message);
        if (!kill.matches()) return null;
        Matcher why = PRESSURE.matcher(kill.group(3));
        String reason = why.matches()
                ? "tasks in " + why.group(1) + " had waited for memory " + why.group(2) + " of the time, and it allows "
                        + why.group(3)
                : why.usePattern(SWAP).matches()
                        ? (why.group(1).equals("swap") ? "swap was" : "memory and swap were") + " more than "
                                + why.group(2) + " full"
                        : "of " + kill.group(3);
        return new UserspaceKill(
                SYSTEMD_OOMD, requireNonNullElse(kill.group(1), kill.group(2)), null, null, null, reason);
    }

    /** earlyoom logs a signal before trying to send it, so the kill is returned only at a later line. */
    private @Nullable UserspaceKill earlyoom(String message) {
        UserspaceKill earlier = signalled;
        Matcher match = SIGNAL.matcher(message);
        if (match.matches()) {
            signalled = new UserspaceKill(
                    EARLYOOM,
                    null,
                    Integer.valueOf(match.group(1)),
                    match.group(2),
                    Long.parseLong(match.group(3)) * MIB,
                    "little of the node's memory was available");
            return earlier == null || Objects.equals(earlier.pid(), signalled.pid()) ? null : earlier;
        }
        boolean exited = EXITED.matcher(message).matches();
        if (exited || message.startsWith("dryrun") || message.startsWith("kill failed")) signalled = null;
        return exited ? earlier : null;
    }

    private static @Nullable UserspaceKill oomd(String message) {
        Matcher kill = RULE.matcher(message);
        return kill.matches()
                ? new UserspaceKill(
                        OOMD,
                        "/" + kill.group(1),
                        null,
                        null,
                        Long.valueOf(kill.group(2)),
                        "its ruleset \"" + kill.group(3) + "\" found \"" + kill.group(4) + "\"")
                : null;
    }
}
