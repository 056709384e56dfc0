package org.slotwarden.daemon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Acknowledgement;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Incident;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.text.ReportText;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands about incidents and the past. They all ask the running agent. */
final class RecordCommands {
    private RecordCommands() {}

    static List<Object> all(Places places, PrintWriter out) {
        return List.of(
                new Incidents(places, out),
                new Acknowledge(places, out),
                new Audit(places, out),
                new Runs(places, out));
    }

    private static String time(long millis) {
        return Instant.ofEpochSecond(millis / 1000).toString();
    }

    private abstract static class Listing<T> implements Callable<Integer> {
        final Places places;
        private final PrintWriter out;

        @Option(names = "--json", description = "Print JSON Lines.")
        boolean json;

        Listing(Places places, PrintWriter out) {
            this.places = places;
            this.out = out;
        }

        abstract List<T> read() throws IOException;

        abstract String line(T entry);

        @Override
        public Integer call() throws IOException {
            for (T entry : read())
                out.print(json ? new String(Wire.line(entry), UTF_8) : Printable.of(line(entry)) + "\n");
            return 0;
        }
    }

    @Command(name = "incidents", description = "Prints the journal, one incident a line.")
    private static final class Incidents extends Listing<Incident> {
        Incidents(Places places, PrintWriter out) {
            super(places, out);
        }

        @Override
        List<Incident> read() throws IOException {
            return List.of(LocalAgent.ask(places, new Request.GetIncidents(1), Incident[].class));
        }

        @Override
        String line(Incident incident) {
            Acknowledgement seen = incident.acknowledged();
            return time(incident.openedMillis()) + (incident.resolvedMillis() == null ? " open     " : " resolved ")
                    + ReportText.line(incident.finding()) + " [incident " + incident.id()
                    + (seen == null
                            ? ""
                            : ", acknowledged by " + seen.actor().describe()
                                    + (seen.note() == null ? "" : ": " + seen.note()))
                    + "]";
        }
    }

    @Command(name = "audit", description = "Prints every change and action: when, who, what and why.")
    private static final class Audit extends Listing<Event> {
        Audit(Places places, PrintWriter out) {
            super(places, out);
        }

        /** A reply holds only so many, so each asks from where the last one ended. */
        @Override
        List<Event> read() throws IOException {
            Set<Event> events = new LinkedHashSet<>();
            for (long from = 0; ; ) {
                List<Event> page = List.of(LocalAgent.ask(places, new Request.GetAudit(1, from), Event[].class));
                if (!events.addAll(page)) return List.copyOf(events);
                from = page.get(page.size() - 1).atMillis();
            }
        }

        @Override
        String line(Event event) {
            return time(event.atMillis()) + " "
                    + (event.actor() == null ? "the agent" : event.actor().describe()) + ": "
                    + (event.type().equals(Event.ACKNOWLEDGED)
                            ? "Acknowledged incident " + event.incident() + ", "
                                    + event.finding().kind() + "."
                            : event.finding().summary())
                    + (event.note() == null ? "" : " (" + event.note() + ")");
        }
    }

    @Command(
            name = "runs",
            description = "Prints the jobs that have run here, with their peak memory and how they ended.")
    private static final class Runs extends Listing<RunRecord> {
        @Parameters(arity = "0..1", paramLabel = "JOB", description = "Only this job id or GlobalJobId.")
        @Nullable
        String job;

        Runs(Places places, PrintWriter out) {
            super(places, out);
        }

        @Override
        List<RunRecord> read() throws IOException {
            return List.of(LocalAgent.ask(places, new Request.GetRuns(1, 0, job), RunRecord[].class));
        }

        @Override
        String line(RunRecord run) {
            return time(run.startMillis()) + " " + run.slot() + " job " + Printable.of(run.jobId()) + " of "
                    + Printable.of(run.owner()) + " from " + Printable.of(run.schedd()) + ": peak "
                    + Sizes.brief(run.peakBytes()) + " of " + Sizes.brief(run.provisionedBytes()) + ", "
                    + requireNonNullElse(run.end(), "running") + " after "
                    + Sizes.duration(run.lastSeenMillis() - run.startMillis());
        }
    }

    @Command(name = "acknowledge", description = "Tells other operators that you have seen an incident.")
    private static final class Acknowledge implements Callable<Integer> {
        private final Places places;
        private final PrintWriter out;

        @Parameters(index = "0", paramLabel = "INCIDENT", description = "Its number.")
        long incident;

        @Parameters(index = "1", arity = "0..1", paramLabel = "NOTE")
        @Nullable
        String note;

        Acknowledge(Places places, PrintWriter out) {
            this.places = places;
            this.out = out;
        }

        @Override
        public Integer call() throws IOException {
            LocalAgent.tell(places, new Request.Acknowledge(1, incident, note, LocalAgent.operator()));
            out.println("Acknowledged incident " + incident + ".");
            return 0;
        }
    }
}
