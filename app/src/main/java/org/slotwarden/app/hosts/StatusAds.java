package org.slotwarden.app.hosts;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.wire.Wire;

/** What {@code condor_status -json} prints: an array of ads, or several such arrays. */
final class StatusAds {
    private StatusAds() {}

    static boolean is(String text) {
        return Pattern.compile("\\s*(\\{|\\[\\s*[{\\]\"])").matcher(text).lookingAt();
    }

    static void read(String text, Lines lines) {
        try (JsonParser parser = Wire.JSON.createParser(text)) {
            for (JsonToken token; (token = parser.nextToken()) != null; ) {
                if (token == JsonToken.START_ARRAY || token == JsonToken.END_ARRAY) continue;
                long line = parser.currentTokenLocation().getLineNr();
                JsonNode ad = parser.readValueAsTree();
                lines.at(
                        line,
                        () -> lines.add(new Listed(Listed.hostName(machine(ad).strip()), null, null, null, null)));
            }
        } catch (IOException e) {
            throw lines.error(
                    e instanceof JsonProcessingException json && json.getLocation() != null
                            ? json.getLocation().getLineNr()
                            : 1,
                    "not valid JSON");
        }
    }

    /** Attribute names are case-insensitive. A daemon's Name ends with the host name. */
    private static String machine(JsonNode ad) {
        if (ad.isTextual()) return ad.asText();
        return Stream.of("machine", "name")
                .flatMap(wanted -> ad.properties().stream()
                        .filter(attribute -> attribute.getKey().equalsIgnoreCase(wanted)
                                && attribute.getValue().isTextual()))
                .map(attribute -> attribute.getValue().asText().replaceFirst(".*@", ""))
                .findFirst()
                .orElseThrow(() -> new BadInputException("this ad has no Machine or Name"));
    }
}
