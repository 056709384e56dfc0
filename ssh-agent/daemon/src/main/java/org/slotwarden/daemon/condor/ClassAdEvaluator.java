package org.slotwarden.daemon.condor;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.daemon.runtime.Commands;
import org.slotwarden.protocol.wire.Wire;

/** Evaluates ClassAd expressions with condor_status, on ads in a file. No daemon is asked. */
final class ClassAdEvaluator {
    private static final int TIMEOUT_SECONDS = 20;
    private static final String TEXT = "SlotwardenExpression";

    private ClassAdEvaluator() {}

    /** Each expression is passed as a string, so one that does not parse cannot break the others. */
    static List<List<@Nullable Long>> evaluate(List<ObjectNode> ads, List<String> expressions) throws IOException {
        if (ads.isEmpty() || expressions.isEmpty())
            return ads.stream().map(ad -> List.<@Nullable Long>of()).toList();
        Path file = Files.createTempFile("slotwarden", ".ads");
        try {
            List<String> command =
                    new ArrayList<>(List.of("condor_status", "-ads:long", file.toString(), "-af:t", "Name"));
            ObjectNode texts = Wire.JSON.createObjectNode();
            for (String expression : expressions) {
                command.add("int(eval(" + TEXT + texts.size() + "))");
                texts.put(TEXT + texts.size(), expression);
            }
            // condor_status sorts its output, so each ad is named by its index.
            // The file is not JSON, because HTCondor 23.9 reads only the first ad of a JSON file.
            try (Writer out = Files.newBufferedWriter(file)) {
                for (int i = 0; i < ads.size(); i++)
                    out.write(attributes(
                                    ads.get(i)
                                            .deepCopy()
                                            .put("Name", Integer.toString(i))
                                            .setAll(texts),
                                    "\n") + "\n\n");
            }
            Map<String, List<@Nullable Long>> rows = new HashMap<>();
            for (String line :
                    Commands.run(TIMEOUT_SECONDS, command).orThrow().lines().toList()) {
                List<String> cells = List.of(line.split("\t", -1));
                List<@Nullable Long> values = new ArrayList<>();
                for (String cell : cells.subList(1, cells.size()))
                    values.add(cell.strip().matches("-?\\d{1,18}") ? Long.valueOf(cell.strip()) : null);
                rows.put(cells.get(0), values);
            }
            List<List<@Nullable Long>> inOrder = new ArrayList<>();
            for (int i = 0; i < ads.size(); i++) {
                List<@Nullable Long> row = rows.get(Integer.toString(i));
                if (row == null || row.size() != expressions.size())
                    throw new IOException("condor_status could not read the ads that it was given");
                inOrder.add(row);
            }
            return inOrder;
        } finally {
            Files.delete(file);
        }
    }

    private static String attributes(JsonNode ad, String separator) {
        return ad.propertyStream()
                .filter(attribute -> attribute.getKey().matches("[A-Za-z_]\\w*"))
                .map(attribute -> attribute.getKey() + " = " + text(attribute.getValue()))
                .collect(joining(separator));
    }

    /** Converts a value from HTCondor's JSON to the syntax of its ad files, where a backslash escapes only a quote. */
    private static String text(JsonNode value) {
        if (value.isObject()) return "[" + attributes(value, "; ") + "]";
        if (value.isArray())
            return value.valueStream().map(ClassAdEvaluator::text).collect(joining(", ", "{", "}"));
        if (!value.isTextual()) return value.isNull() ? "undefined" : value.asText();
        String line = value.asText().replaceAll("\\p{Cntrl}", " ");
        return line.startsWith("/Expr(") && line.endsWith(")/")
                ? line.substring("/Expr(".length(), line.length() - ")/".length())
                : "\"" + line.replace("\"", "\\\"") + (line.endsWith("\\") ? " \"" : "\"");
    }
}
