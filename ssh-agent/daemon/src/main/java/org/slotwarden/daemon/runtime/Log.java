package org.slotwarden.daemon.runtime;

import java.util.Arrays;
import org.slotwarden.protocol.text.Printable;

/** The agent's log: standard error, with the priority prefix that journald reads. */
public final class Log {
    private Log() {}

    public static void info(String message) {
        System.err.println("<6>" + Printable.of(message));
    }

    public static void warn(String message) {
        System.err.println("<4>" + Printable.of(message));
    }

    /** A fault of ours, so the trace is what a report of it needs. */
    public static void bug(String where, Throwable failure) {
        System.err.println(
                "<3>" + where + ": " + Printable.of(failure + " at " + Arrays.toString(failure.getStackTrace())));
    }
}
