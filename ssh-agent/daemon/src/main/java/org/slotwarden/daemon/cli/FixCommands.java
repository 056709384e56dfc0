package org.slotwarden.daemon.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.FixPlan;
import org.slotwarden.protocol.model.FixResult;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.wire.Request;
import picocli.CommandLine.Option;

/** The commands that make a fix. Each prints what it would do, and does it only with --yes. */
record FixCommands(Places places, PrintWriter out) {
    /** The options that all fix commands share. */
    static final class How {
        @Option(names = "--yes", description = "Do it, and not only show it.")
        boolean yes;

        @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for the audit record.")
        @Nullable
        String reason;
    }

    void make(Fix fix, How how) throws IOException {
        if (how.yes && fix.closes() && (how.reason == null || how.reason.isBlank()))
            throw new BadInputException("closing a node needs --reason");
        FixPlan plan = LocalAgent.ask(places, new Request.PreviewFix(1, fix), FixPlan.class);
        plan.steps().forEach(step -> out.println(Printable.of("- " + step)));
        plan.warnings().forEach(warning -> out.println(Printable.of("! " + warning)));
        if (!how.yes) {
            out.println("Nothing was changed. Add --yes to do it.");
            return;
        }
        Request apply = new Request.ApplyFix(1, fix, how.reason, LocalAgent.operator());
        out.println(Printable.of(LocalAgent.ask(places, apply, FixResult.class).summary()));
    }

    Fix offeredBy(long incident) throws IOException {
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
