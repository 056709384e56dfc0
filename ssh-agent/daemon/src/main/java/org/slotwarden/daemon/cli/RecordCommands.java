package org.slotwarden.daemon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Acknowledgement;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Incident;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.report.ReportText;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;

/** The commands about incidents and the past. They all ask the running agent. */
record RecordCommands(Places places, PrintWriter out, boolean json) {
    void incidents() throws IOException {
        print(List.of(LocalAgent.ask(places, new Request.GetIncidents(1), Incident[].class)), RecordCommands::line);
    }

    /** Replies are limited in size, so each request starts where the last reply ended. */
    void audit() throws IOException {
        Set<Event> events = new LinkedHashSet<>();
        for (long from = 0; ; ) {
            List<Event> page = List.of(LocalAgent.ask(places, new Request.GetAudit(1, from), Event[].class));
            if (!events.addAll(page)) break;
            from = page.get(page.size() - 1).atMillis();
        }
        print(events, RecordCommands::line);
    }

    void runs(@Nullable String job) throws IOException {
        print(List.of(LocalAgent.ask(places, new Request.GetRuns(1, 0, job), RunRecord[].class)), RecordCommands::line);
    }

    private <T> void print(Iterable<T> entries, Function<T, String> line) {
        for (T entry : entries)
            out.print(json ? new String(Wire.line(entry), UTF_8) : Printable.of(line.apply(entry)) + "\n");
    }

    private static String line(Incident incident) {
        Acknowledgement seen = incident.acknowledged();
        return time(incident.openedMillis()) + (incident.resolvedMillis() == null ? " open     " : " resolved ")
                + ReportText.line(incident.finding()) + " [incident " + incident.id()
                + (seen == null
                        ? ""
                        : ", acknowledged by " + seen.actor().describe()
                                + (seen.note() == null ? "" : ": " + seen.note()))
                + "]";
    }

    private static String line(Event event) {
        return time(event.atMillis()) + " "
                + (event.actor() == null ? "the agent" : event.actor().describe()) + ": "
                + (event.type().equals(Event.ACKNOWLEDGED)
                        ? "Acknowledged incident " + event.incident() + ", "
                                + event.finding().kind() + "."
                        : event.finding().summary())
                + (event.note() == null ? "" : " (" + event.note() + ")");
    }

    private static String line(RunRecord run) {
        return time(run.startMillis()) + " " + run.slot() + " job " + Printable.of(run.jobId()) + " of "
                + Printable.of(run.owner()) + " from " + Printable.of(run.schedd()) + ": peak "
                + Sizes.brief(run.peakBytes()) + " of " + Sizes.brief(run.provisionedBytes()) + ", "
                + requireNonNullElse(run.end(), "running") + " after "
                + Sizes.duration(run.lastSeenMillis() - run.startMillis());
    }

    private static String time(long millis) {
        return Instant.ofEpochSecond(millis / 1000).toString();
    }
}
