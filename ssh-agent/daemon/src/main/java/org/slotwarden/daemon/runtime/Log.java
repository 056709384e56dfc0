package org.slotwarden.daemon.runtime;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.util.Arrays;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.wire.Wire;

/** The agent's log: standard error, with the priority prefix that journald reads. */
public final class Log {
    private Log() {}

    /** Logs an event as one line of ASCII JSON, so that no text in the event can forge a field or a log line. */
    public static void event(Event event) {
        try {
            System.err.println((event.finding().severity() == Severity.ADVICE
                                    || event.type().equals(Event.RESOLVED)
                            ? "<6>"
                            : "<4>")
                    + Wire.JSON.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII).writeValueAsString(event));
        } catch (JsonProcessingException e) {
            bug("log", e);
        }
    }

    public static void warn(String message) {
        System.err.println("<4>" + Printable.of(message));
    }

    /** Logs a bug in the agent, with the stack trace that a bug report needs. */
    public static void bug(String where, Throwable failure) {
        System.err.println(
                "<3>" + where + ": " + Printable.of(failure + " at " + Arrays.toString(failure.getStackTrace())));
    }
}
