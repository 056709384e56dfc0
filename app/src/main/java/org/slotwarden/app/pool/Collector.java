package org.slotwarden.app.pool;

import static org.slotwarden.protocol.text.Sizes.MIB;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Hint;
import org.slotwarden.app.hosts.Listed;
import org.slotwarden.app.ssh.Connection;
import org.slotwarden.app.ssh.Login;
import org.slotwarden.app.ssh.Output;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.protocol.model.HealthAttributes;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.protocol.wire.Wire;

/** Reads a pool's nodes, and their health attributes, from its collector in one query. */
public final class Collector {
    private static final int MAX_BYTES = 128 << 20;
    private static final int MAX_NODES = 100_000;
    private static final int SECONDS = 120;

    /** The cron job's period plus the agent's period, with a margin for a slow node. */
    private static final long SILENT_SECONDS = 300;

    private static final Pattern WORD = Pattern.compile("[\\w.+-]{1,40}");
    private static final String START = "slotwarden-ads";

    /** Prints one ad for each startd and each schedd, after a marker line, since a login script may print first. */
    public static final String COMMAND = Output.inSh(
            "echo; echo " + START + "; exec timeout " + (SECONDS - 20)
                    + " condor_status -any -json -attributes MyType,Machine,MyCurrentTime,"
                    + String.join(",", HealthAttributes.ALL)
                    + " -constraint \"MyType == \\\"Scheduler\\\" || (MyType == \\\"Machine\\\" && SlotID == 1 && DynamicSlot isnt true)\"");

    /** @param submit whether the node has a schedd */
    public record Node(String host, boolean submit, Hint hint) {}

    private Collector() {}

    public static List<Node> ask(Login login, Target host) throws IOException {
        try (Connection connection = login.share(host)) {
            Output output = Output.of(connection.exec(COMMAND), InputStream.nullInputStream(), SECONDS, MAX_BYTES);
            if (Objects.equals(output.ending().status(), 127))
                throw new IOException("it has no condor_status; name a host of the pool");
            if (Objects.equals(output.ending().status(), 124))
                throw new IOException("the collector did not answer in " + (SECONDS - 20) + " s");
            if (!output.succeeded())
                throw new IOException("condor_status failed: " + output.ending().firstLine("the connection was lost"));
            String text = output.text();
            return parse(text.substring(Math.max(0, text.indexOf("\n" + START + "\n")))
                    .replaceFirst("^\n" + START, ""));
        }
    }

    /** Skips invalid ads, since anyone who may advertise can write an ad. */
    static List<Node> parse(String json) throws IOException {
        Map<String, Node> nodes = new LinkedHashMap<>();
        try (com.fasterxml.jackson.databind.MappingIterator<JsonNode> ads =
                Wire.JSON.readerFor(JsonNode.class).readValues(json)) {
            while (ads.hasNextValue()) {
                Map<String, JsonNode> ad = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
                ads.nextValue().properties().forEach(attribute -> ad.put(attribute.getKey(), attribute.getValue()));
                try {
                    String host = Listed.hostName(text(ad, "Machine"));
                    nodes.merge(
                            host,
                            new Node(host, text(ad, "MyType").equals("Scheduler"), hint(ad)),
                            (one, other) -> new Node(
                                    host,
                                    one.submit() || other.submit(),
                                    one.hint().mode() == null ? other.hint() : one.hint()));
                } catch (BadInputException noHost) {
                    continue;
                }
                if (nodes.size() > MAX_NODES)
                    throw new IOException("the collector lists more than " + Sizes.count((long) MAX_NODES) + " hosts");
            }
        } catch (JsonProcessingException e) {
            throw new IOException("condor_status printed something other than JSON", e);
        }
        return List.copyOf(nodes.values());
    }

    private static Hint hint(Map<String, JsonNode> ad) {
        String mode = word(text(ad, HealthAttributes.MODE));
        Long at = number(ad, HealthAttributes.AT, 1);
        Long now = number(ad, "MyCurrentTime", 1);
        if (mode == null || at == null) return Hint.NONE;
        String worst = text(ad, HealthAttributes.WORST);
        return new Hint(
                mode,
                word(text(ad, HealthAttributes.VERSION)),
                worst.equals("none")
                        ? null
                        : Stream.of(Severity.values())
                                .filter(severity -> severity.label().equals(worst))
                                .findFirst()
                                .orElse(Severity.WARNING),
                Stream.of(text(ad, HealthAttributes.KINDS).split(",", 9))
                        .filter(kind -> word(kind) != null)
                        .toList(),
                number(ad, HealthAttributes.JOBS, 1),
                number(ad, HealthAttributes.TOTAL_MIB, MIB),
                number(ad, HealthAttributes.AVAILABLE_MIB, MIB),
                now != null && now - at > SILENT_SECONDS,
                false);
    }

    private static String text(Map<String, JsonNode> ad, String name) {
        JsonNode value = ad.get(name);
        return value != null && value.isTextual() ? value.asText() : "";
    }

    private static @Nullable String word(String text) {
        return WORD.matcher(text).matches() ? text : null;
    }

    private static @Nullable Long number(Map<String, JsonNode> ad, String name, long unit) {
        JsonNode value = ad.get(name);
        return value != null
                        && value.isIntegralNumber()
                        && value.canConvertToLong()
                        && value.asLong() >= 0
                        && value.asLong() < (1L << 44) / unit * 64
                ? value.asLong() * unit
                : null;
    }
}
