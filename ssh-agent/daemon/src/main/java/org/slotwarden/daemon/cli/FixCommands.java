package org.slotwarden.daemon.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.FixPlan;
import org.slotwarden.protocol.model.FixResult;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.wire.Request;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that make a fix. Each prints what it would do, and does it only with --yes. */
final class FixCommands {
    private FixCommands() {}

    static List<Object> all(Places places, PrintWriter out) {
        return List.of(new ForIncident(places, out), new Close(places, out), new Reopen(places, out));
    }

    private abstract static class Fixing implements Callable<Integer> {
        final Places places;
        private final PrintWriter out;

        @Option(names = "--yes", description = "Do it, and not only show it.")
        boolean yes;

        @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for the audit record.")
        @Nullable
        String reason;

        Fixing(Places places, PrintWriter out) {
            this.places = places;
            this.out = out;
        }

        abstract Fix fix() throws IOException;

        @Override
        public Integer call() throws IOException {
            Fix fix = fix();
            if (yes && fix.action().equals(Fix.CLOSE_NODE) && (reason == null || reason.isBlank()))
                throw new BadInputException("closing a node needs --reason");
            FixPlan plan = LocalAgent.ask(places, new Request.PreviewFix(1, fix), FixPlan.class);
            plan.steps().forEach(step -> out.println(Printable.of("- " + step)));
            plan.warnings().forEach(warning -> out.println(Printable.of("! " + warning)));
            out.println(
                    yes
                            ? Printable.of(LocalAgent.ask(
                                            places,
                                            new Request.ApplyFix(1, fix, reason, LocalAgent.operator()),
                                            FixResult.class)
                                    .summary())
                            : "Nothing was changed. Add --yes to do it.");
            return 0;
        }
    }

    @Command(name = "fix", description = "Makes the fix that an open incident offers.")
    private static final class ForIncident extends Fixing {
        @Parameters(paramLabel = "INCIDENT", description = "Its number.")
        long incident;

        ForIncident(Places places, PrintWriter out) {
            super(places, out);
        }

        @Override
        Fix fix() throws IOException {
            Finding finding = LocalAgent.ask(places, new Request.GetReport(1), NodeReport.class).findings().stream()
                    .filter(open -> Objects.equals(open.incident(), incident))
                    .findFirst()
                    .orElseThrow(() -> new BadInputException("incident " + incident + " is not open"));
            if (finding.fix() == null)
                throw new BadInputException("incident " + incident + " has no fix that the agent can make. "
                        + requireNonNullElse(finding.remedy(), ""));
            return finding.fix();
        }
    }

    @Command(name = "close", description = "Closes this node to new jobs, and evicts none.")
    private static final class Close extends Fixing {
        Close(Places places, PrintWriter out) {
            super(places, out);
        }

        @Override
        Fix fix() {
            return new Fix(Fix.CLOSE_NODE, null, null, null);
        }
    }

    @Command(name = "reopen", description = "Lets this node take jobs again.")
    private static final class Reopen extends Fixing {
        Reopen(Places places, PrintWriter out) {
            super(places, out);
        }

        @Override
        Fix fix() {
            return new Fix(Fix.REOPEN_NODE, null, null, null);
        }
    }
}
