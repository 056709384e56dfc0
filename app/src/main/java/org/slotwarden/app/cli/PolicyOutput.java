package org.slotwarden.app.cli;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.slotwarden.app.fleet.NaturalOrder;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.policy.NodePreview;
import org.slotwarden.app.policy.PreviewReport;
import org.slotwarden.app.rollout.Rollout;
import org.slotwarden.app.rollout.Step;
import org.slotwarden.protocol.text.Exit;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.wire.Wire;

/** What {@code slotwarden policy} prints. The methods that end a command return the exit status. */
final class PolicyOutput {
    private final PrintWriter out;
    private final PrintWriter err;
    private final boolean json;
    private String lastProgress = "";

    PolicyOutput(PrintWriter out, PrintWriter err, boolean json) {
        this.out = out;
        this.err = err;
        this.json = json;
    }

    int previews(FleetSession session, FleetQuery.Result<NodePreview> previews, boolean coverRunning) {
        ArrayNode all = Wire.JSON.createArrayNode();
        int status = 0;
        for (String name : session.names()) {
            ObjectNode node = all.addObject().put("target", name);
            NodePreview one = previews.answers().get(name);
            if (one == null) {
                node.put("error", previews.problems().get(name));
                status = fail(name + ": " + previews.problems().get(name));
            } else {
                node.put("needsOverride", one.needsOverride())
                        .putPOJO("differences", one.differences())
                        .setAll(Wire.JSON.<ObjectNode>valueToTree(one.preview()));
            }
        }
        if (json) {
            print(all);
        } else {
            for (PreviewReport.Section section :
                    new PreviewReport(previews.answers(), Map.of()).sections(coverRunning)) {
                out.println(
                        Printable.of(section.title() + (section.summary().isEmpty() ? "" : ". " + section.summary())));
                section.lines().forEach(line -> out.println("  " + Printable.of(line)));
            }
            List<String> managed = session.names().stream()
                    .filter(name -> previews.answers().containsKey(name)
                            && previews.answers().get(name).needsOverride())
                    .toList();
            if (!managed.isEmpty())
                out.println("Managed, so they take this only with --override-for: " + NodeNames.of(managed));
        }
        return status;
    }

    void progress(Rollout rollout) {
        String line = "Rollout " + rollout.id() + ": " + rollout.tally();
        if (!json
                && rollout.steps().size() > 1
                && rollout.steps(Step.State.SENT, Step.State.REVERTING).isEmpty()
                && !line.equals(lastProgress)) {
            out.println(line);
            out.flush();
            lastProgress = line;
        }
    }

    int outcome(FleetSession session, Rollout rollout) {
        String wanted = rollout.phase() == Rollout.Phase.ROLLED_BACK || rollout.phase() == Rollout.Phase.ROLLING_BACK
                ? "old"
                : "new";
        ObjectNode result = Wire.JSON
                .createObjectNode()
                .put("rollout", rollout.id())
                .put("phase", word(rollout.phase()))
                .put("cause", rollout.cause() != null ? rollout.cause() : rollout.shortfall());
        ArrayNode nodes = result.putArray("nodes");
        Map<String, String> missed = new TreeMap<>(NaturalOrder::compare);
        Set<String> open = rollout.open().stream().map(Step::node).collect(toSet());
        for (Step step : rollout.steps()) {
            String trouble = open.contains(step.node()) ? session.trouble(step.node()) : null;
            String words = step.describe() + (trouble == null ? "" : ": " + trouble);
            nodes.addObject()
                    .put("target", step.node())
                    .put("policy", step.policy())
                    .put("state", word(step.state()))
                    .put("fromRevision", step.fromRevision())
                    .put("restart", word(step.restart()))
                    .put("detail", words);
            if (!json) out.println(Printable.of(step.node() + "  " + step.policy() + "  " + words));
            boolean aside = step.is(Step.State.SAME) || (step.is(Step.State.LEFT_OUT) && wanted.equals("old"));
            if (open.contains(step.node()) || (!step.policy().equals(wanted) && !aside)) missed.put(step.node(), words);
        }
        if (json) print(result);
        if (rollout.phase() == Rollout.Phase.HALTED)
            return fail("rollout " + rollout.id() + " has halted: " + rollout.cause()
                    + "; see policy resume and policy rollback");
        if (rollout.cause() != null) return fail("rollout " + rollout.id() + " has stopped: " + rollout.cause());
        return missed.isEmpty()
                ? 0
                : fail((wanted.equals("old") ? "not rolled back on " : "not done on ")
                        + NodeNames.of(List.copyOf(missed.keySet())) + " ("
                        + missed.values().iterator().next() + ")");
    }

    private static String word(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private void print(JsonNode value) {
        try {
            out.println(Wire.pretty(value));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private int fail(String message) {
        return Exit.failure(ConsoleCommand.NAME, new IOException(message), err);
    }
}
