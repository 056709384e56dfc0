package org.slotwarden.core.condor.site;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.AdExpression;
import org.slotwarden.core.condor.NoticeConfig;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;

/** Detects from the first slot's ad that the node is draining, or that the site's own health check is refusing jobs. */
public final class SiteClosure {
    private static final String STRING = "\"(?:[^\"\\\\]|\\\\.)*+\"";
    private static final Pattern OPERATOR = Pattern.compile(STRING + "|=\\?=|&&|\\|\\||[?()]");
    private static final Pattern NAME = Pattern.compile(STRING + "|\\b([A-Za-z_][\\w.]*+)(?!\\s*\\()");
    private static final Pattern KEYWORD = Pattern.compile("(?i)true|false|undefined|error|is|isnt");
    private static final Pattern HEALTH = Pattern.compile("(?i)(?!slotwarden)\\w*(health|node_?status)\\w*");
    private static final int MAX_CHECKS = 32;
    private static final int MAX_QUOTED = 3;
    private static final int MAX_CHARS = 200;

    private SiteClosure() {}

    /** A startd that is waiting to restart shows this only by setting its slot's Requirements to false. */
    public static boolean draining(JsonNode slot) {
        return slot.path("Draining").asBoolean()
                || (slot.path("PartitionableSlot").asBoolean()
                        && slot.path("Requirements").equals(BooleanNode.FALSE));
    }

    public static List<Finding> detect(ObjectNode slot, Evaluator evaluator) throws IOException {
        Map<String, JsonNode> attributes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        slot.forEachEntry(attributes::put);
        Stream<String> ofStart = Stream.ofNullable(
                        AdExpression.text(attributes.getOrDefault("Start", NullNode.instance)))
                .flatMap(start -> conjuncts(start).stream())
                .filter(term -> isSwitch(term, attributes));
        Stream<String> ofHealth =
                slot.path("HealthExprs").valueStream().map(AdExpression::text).filter(Objects::nonNull);
        List<String> checks = Stream.concat(ofStart, ofHealth)
                .filter(check -> !check.contains(NoticeConfig.CLOSED_PREFIX))
                .distinct()
                .limit(MAX_CHECKS)
                .toList();
        if (checks.isEmpty()) return List.of();
        List<@Nullable Long> values = evaluator.evaluate(List.of(slot), checks).get(0);
        List<String> failed = IntStream.range(0, checks.size())
                .filter(i -> Objects.equals(values.get(i), 0L))
                .mapToObj(i -> brief(checks.get(i)))
                .limit(MAX_QUOTED)
                .toList();
        if (failed.isEmpty()) return List.of();
        String reason = attributes.entrySet().stream()
                .filter(one -> HEALTH.matcher(one.getKey()).matches()
                        && one.getValue().isTextual()
                        && !one.getValue().asText().isBlank()
                        && AdExpression.text(one.getValue()) == null)
                .limit(MAX_QUOTED)
                .map(one ->
                        " " + one.getKey() + " says: " + brief(one.getValue().asText()))
                .collect(joining());
        return List.of(FindingKind.NODE_SITE_CLOSED.of(
                "The site's own configuration keeps new jobs off this node, because " + String.join(" and ", failed)
                        + (failed.size() == 1 ? " is" : " are") + " false." + reason,
                "Mend what the site's check complains of. The node takes jobs again as soon as the check passes.",
                new Evidence().with("failed", failed).build()));
    }

    /** The terms that must all hold for an expression to be true. */
    static List<String> conjuncts(String expression) {
        String text = expression.strip();
        List<String> parts = new ArrayList<>();
        int depth = 0;
        int from = 0;
        int firstClosed = -1;
        for (Matcher operator = OPERATOR.matcher(text); operator.find(); ) {
            String token = operator.group();
            if (token.equals("(")) depth++;
            else if (token.equals(")") && --depth == 0 && firstClosed < 0) firstClosed = operator.end();
            else if (depth == 0 && (token.equals("||") || token.equals("?"))) return List.of(text);
            else if (depth == 0 && token.equals("&&")) {
                parts.add(text.substring(from, operator.start()));
                from = operator.end();
            }
        }
        if (parts.isEmpty())
            return text.startsWith("(") && firstClosed == text.length()
                    ? conjuncts(text.substring(1, text.length() - 1))
                    : List.of(text);
        parts.add(text.substring(from));
        return parts.stream().flatMap(part -> conjuncts(part).stream()).toList();
    }

    /** Accepts only terms of boolean or health attributes. With no job to match, other terms can be false on an open node. */
    private static boolean isSwitch(String term, Map<String, JsonNode> attributes) {
        List<String> names = NAME.matcher(term)
                .results()
                .map(match -> match.group(1))
                .filter(name -> name != null && !KEYWORD.matcher(name).matches())
                .map(name -> name.replaceFirst("(?i)^MY\\.", ""))
                .toList();
        return !names.isEmpty()
                && names.stream()
                        .allMatch(name -> HEALTH.matcher(name).matches()
                                || attributes
                                        .getOrDefault(name, NullNode.instance)
                                        .isBoolean());
    }

    private static String brief(String text) {
        return text.length() <= MAX_CHARS ? text : text.substring(0, MAX_CHARS) + "…";
    }
}
