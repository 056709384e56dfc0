package org.slotwarden.app.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.PrintWriter;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.capacity.Days;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.demo.Demo;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.pool.Collector;
import org.slotwarden.app.pool.Pool;
import org.slotwarden.app.report.Report;
import org.slotwarden.app.report.ReportJson;
import org.slotwarden.app.report.ReportSums;
import org.slotwarden.app.report.ReportText;
import org.slotwarden.app.rollout.Rollouts;
import org.slotwarden.app.ssh.Login;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.app.workspace.Places;
import org.slotwarden.app.workspace.SavedFleet;
import org.slotwarden.app.workspace.Workspace;
import org.slotwarden.protocol.model.CapacityDay;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.DurationInput;
import org.slotwarden.protocol.text.Exit;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.wire.Wire;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code slotwarden report}. */
@Command(
        name = "report",
        description =
                "Prints what happened and what was wasted over a period, as Markdown. With no hosts: on the saved fleet.")
final class ReportCommand implements Callable<Integer> {
    /** The report also reads the preceding period, and nodes keep about 400 days. */
    private static final int MAX_DAYS = 199;

    private final Account account;
    private final PrintWriter out;
    private final PrintWriter err;

    @Mixin
    private final LoginOptions access = new LoginOptions();

    @Option(
            names = "--pool",
            paramLabel = "[user@]HOST",
            description = "Report on the nodes that condor_status lists on this host.")
    private List<String> poolHosts = new ArrayList<>();

    @Option(names = "--demo", description = "Report on the simulated demo fleet.")
    private boolean demo;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description =
                    "How far back to look. 7d by default. Whole days are days in UTC, of which today is the last.")
    private @Nullable String since;

    @Option(
            names = "--from",
            paramLabel = "DATE",
            description = "The first day, such as 2027-01-31, in place of --since.")
    private @Nullable String from;

    @Option(names = "--to", paramLabel = "DATE", description = "The last day. Today by default.")
    private @Nullable String to;

    @Option(names = "--html", description = "Print one HTML file, with charts.")
    private boolean html;

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Parameters(paramLabel = "[user@]HOST[:port]", description = "Nodes that run slotwarden-agent.")
    private List<String> hosts = new ArrayList<>();

    ReportCommand(Account account, PrintWriter out, PrintWriter err) {
        this.account = account;
        this.out = out;
        this.err = err;
    }

    @Override
    public Integer call() throws Exception {
        if (html && json) throw new BadInputException("give --html or --json, not both");
        Period period = period(InstantSource.system().millis());
        boolean named = !hosts.isEmpty() || !poolHosts.isEmpty();
        if (demo && named) throw new BadInputException("--demo takes no hosts");
        SavedFleet saved = new SavedFleet(new Places(account.environment(), account.home()).fleetFile());
        List<Target> targets = named || demo ? access.ssh.targets(hosts) : saved.load();
        List<Pool> pools = named || demo
                ? access.ssh.targets(poolHosts).stream()
                        .map(host -> Pool.through(host, access.ssh.defaults()))
                        .toList()
                : saved.pools();
        if (targets.isEmpty() && pools.isEmpty()) return ofDemo(period);
        AgentConnection.Route route = access.route(account);
        try (FleetSession session =
                new FleetSession(account, withMembers(targets, pools, route.login()), route, false)) {
            return print("Slotwarden report", session.fleet, session.rollouts, period);
        }
    }

    private record Period(long fromMillis, long toMillis) {}

    private Period period(long nowMillis) {
        if (from != null && since != null) throw new BadInputException("give --since or --from, not both");
        long endMillis = to == null ? nowMillis : Math.min(nowMillis, (day("--to", to) + 1) * CapacityDay.MILLIS - 1);
        if (from != null) {
            Days days = new Days(day("--from", from), endMillis / CapacityDay.MILLIS);
            if (days.count() < 1 || days.count() > MAX_DAYS)
                throw new BadInputException("--from is \"" + from + "\"; expected a day from which there are 1 to "
                        + MAX_DAYS + " to the last");
            return new Period(days.fromMillis(), endMillis);
        }
        long spanMillis = 1000L * DurationInput.seconds("--since", requireNonNullElse(since, "7d"), MAX_DAYS);
        if (spanMillis == 0) throw new BadInputException("--since is \"" + since + "\"; expected a time such as 7d");
        boolean wholeDays = since == null || since.matches("(?i)\\s*\\d+\\s*d.*");
        return new Period(
                wholeDays
                        ? Days.upTo(endMillis, (int) (spanMillis / CapacityDay.MILLIS))
                                .fromMillis()
                        : endMillis - spanMillis,
                endMillis);
    }

    private static long day(String option, String text) {
        if (text.strip().matches("\\d{4}-\\d\\d-\\d\\d"))
            try {
                return LocalDate.parse(text.strip()).toEpochDay();
            } catch (DateTimeParseException e) {
                throw new BadInputException(option + " is \"" + text + "\"; there is no such day");
            }
        throw new BadInputException(option + " is \"" + text + "\"; expected a date such as 2027-01-31");
    }

    private int ofDemo(Period period) throws Exception {
        if (!demo)
            err.println(ConsoleCommand.NAME + ": no hosts were named and none are saved, so this is the demo fleet");
        Workspace workspace = Demo.open(account.name());
        try (AutoCloseable unused = workspace.resources()) {
            FleetSession.awaitNodes(workspace.fleet());
            return print(
                    "Slotwarden report on the simulated demo fleet", workspace.fleet(), workspace.rollouts(), period);
        }
    }

    private static List<Target> withMembers(List<Target> targets, List<Pool> pools, Login login) throws IOException {
        Map<String, Target> all = new LinkedHashMap<>();
        targets.forEach(target -> all.putIfAbsent(target.name(), target));
        Set<String> named = Set.copyOf(all.keySet());
        for (Pool pool : pools) {
            try {
                for (Collector.Node node : Collector.ask(login, pool.host())) {
                    Target target = pool.nodes().at(node.host(), node.host(), null, null, null);
                    // Skip the collector's "wn001.example.org" if the operator already named it as "wn001".
                    if (!named.contains(Target.name(node.host().replaceFirst("\\..*", ""), target.port())))
                        all.putIfAbsent(target.name(), target);
                }
            } catch (IOException e) {
                login.close();
                throw new IOException(pool.host().name() + ": " + Causes.of(e), e);
            }
        }
        return List.copyOf(all.values());
    }

    private int print(String title, Fleet fleet, Rollouts rollouts, Period period) throws IOException {
        ReportSums sums = new ReportSums(
                period.fromMillis(), period.toMillis(), InstantSource.system().millis());
        FleetQuery.Result<?> asked = sums.ask(fleet).await();
        rollouts.loaded().join();
        if (rollouts.problem() != null) err.println(ConsoleCommand.NAME + ": " + Printable.of(rollouts.problem()));
        Report report = sums.result(
                asked,
                rollouts.all().stream()
                        .filter(rollout -> rollout.steps().stream()
                                .anyMatch(step -> fleet.node(step.node()).isPresent()))
                        .toList());
        out.print(
                json
                        ? Wire.pretty(ReportJson.of(report)) + "\n"
                        : html ? ReportText.html(title, report) : ReportText.markdown(title, report));
        return asked.answers().isEmpty()
                ? Exit.failure(ConsoleCommand.NAME, new IOException("no node answered"), err)
                : 0;
    }
}
