package org.slotwarden.app.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.app.threads.Background;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.report.ReportText;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Exit;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code slotwarden status}. */
@Command(name = "status", description = "Prints the slots and findings of some nodes. It needs no display.")
final class StatusCommand implements Callable<Integer> {
    private static final int NODES_AT_ONCE = 64;

    private final Account account;
    private final PrintWriter out;
    private final PrintWriter err;

    @Mixin
    private final LoginOptions access = new LoginOptions();

    @Option(names = "--json", description = "Print a JSON array, with an object for each node.")
    private boolean json;

    @Parameters(
            arity = "1..*",
            paramLabel = "[user@]HOST[:port]",
            description = "The nodes, as you would name them to ssh.")
    private List<String> hosts = new ArrayList<>();

    StatusCommand(Account account, PrintWriter out, PrintWriter err) {
        this.account = account;
        this.out = out;
        this.err = err;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Target> targets = access.ssh.targets(hosts);
        AgentConnection.Route route = access.route(account);
        ExecutorService pool = Executors.newFixedThreadPool(NODES_AT_ONCE, task -> Background.daemon("status", task));
        Map<Target, Future<NodeReport>> reports = new LinkedHashMap<>();
        for (Target target : targets) {
            reports.put(target, pool.submit(() -> {
                try (AgentConnection connection = route.open(target, true)) {
                    return connection.ask(new Request.GetReport(1), NodeReport.class);
                }
            }));
        }
        pool.shutdown();
        ArrayNode all = Wire.JSON.createArrayNode();
        int status = 0;
        for (Map.Entry<Target, Future<NodeReport>> entry : reports.entrySet()) {
            ObjectNode node = all.addObject().put("target", entry.getKey().name());
            try {
                NodeReport report = entry.getValue().get();
                if (json) node.setAll(Wire.JSON.<ObjectNode>valueToTree(report));
                else out.print((all.size() > 1 ? "\n" : "") + ReportText.of(report));
            } catch (ExecutionException e) {
                node.put("error", Causes.of(e));
                status =
                        Exit.failure(ConsoleCommand.NAME + ": " + entry.getKey().name(), e, err);
            }
        }
        route.login().close();
        if (json) out.println(Wire.pretty(all));
        return status;
    }
}
