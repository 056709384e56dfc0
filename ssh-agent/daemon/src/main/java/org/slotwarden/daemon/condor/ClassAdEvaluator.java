package org.slotwarden.daemon.condor;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.SequenceWriter;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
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

    /** Each expression goes in as a string, so one that does not parse spoils no other. */
    static List<List<@Nullable Long>> evaluate(List<ObjectNode> ads, List<String> expressions) throws IOException {
        if (ads.isEmpty() || expressions.isEmpty())
            return ads.stream().map(ad -> List.<@Nullable Long>of()).toList();
        Path file = Files.createTempFile("slotwarden", ".json");
        try {
            List<String> command =
                    new ArrayList<>(List.of("condor_status", "-ads:json", file.toString(), "-af:t", "Name"));
            ObjectNode texts = Wire.JSON.createObjectNode();
            for (String expression : expressions) {
                command.add("int(eval(" + TEXT + texts.size() + "))");
                texts.put(TEXT + texts.size(), expression);
            }
            // HTCondor takes a string for an expression only if its slashes are escaped.
            try (SequenceWriter out = Wire.JSON
                    .writer()
                    .with(JsonFactory.builder()
                            .enable(JsonWriteFeature.ESCAPE_FORWARD_SLASHES)
                            .build())
                    .withDefaultPrettyPrinter()
                    .writeValuesAsArray(file.toFile())) {
                // condor_status sorts what it prints, so each ad's name is its number.
                for (int i = 0; i < ads.size(); i++)
                    out.write(ads.get(i)
                            .deepCopy()
                            .put("Name", Integer.toString(i))
                            .setAll(texts));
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
}
