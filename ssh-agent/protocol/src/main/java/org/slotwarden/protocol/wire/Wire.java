package org.slotwarden.protocol.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.text.JsonErrors;

/** The protocol's constants, and its JSON: one object a line. Unknown fields are ignored and nulls are left out. */
public final class Wire {
    public static final int PROTOCOL = 1;
    public static final int MAX_REQUEST_BYTES = 256 << 10;
    public static final int MAX_MESSAGE_BYTES = 16 << 20;

    private static final int MAX_DEPTH = 64;
    /**
     * Bounds memory: a line of repeated "{}," takes thirty times its length once parsed. A policy with the most overrides allowed
     * fits.
     */
    private static final long MAX_REQUEST_TOKENS = 25_000;

    private static final long MAX_MESSAGE_TOKENS = 2_000_000;

    /** A subscribed client hears something at least this often. */
    public static final long HEARTBEAT_MILLIS = 10_000;

    public static final String RUN_DIRECTORY = "/run/slotwarden";
    public static final String WATCH_SOCKET = "watch.sock";
    public static final String ADMIN_SOCKET = "admin.sock";
    /** What a client runs over SSH where it may not open the sockets directly. */
    public static final String ATTACH_COMMAND = "slotwarden-agent attach";

    /** The release that this code is part of. */
    public static final String RELEASE = release();

    public static final ObjectMapper JSON = JsonMapper.builder(factory(-1))
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.READ_UNKNOWN_ENUM_VALUES_USING_DEFAULT_VALUE)
            .enable(DeserializationFeature.USE_LONG_FOR_INTS)
            .defaultPropertyInclusion(
                    JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.NON_NULL))
            .build();

    /** This reader and the one in {@code Messages} are built lazily: the daemon reads only requests, and a client only messages. */
    private static final class Requests {
        static final ObjectReader READER = JSON.readerFor(Request.class).with(factory(MAX_REQUEST_TOKENS));
    }

    private static final class Messages {
        static final ObjectReader READER = JSON.readerFor(AgentMessage.class).with(factory(MAX_MESSAGE_TOKENS));
    }

    private Wire() {}

    private static JsonFactory factory(long maxTokens) {
        return JsonFactory.builder()
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(MAX_DEPTH)
                        .maxTokenCount(maxTokens)
                        .build())
                .build();
    }

    public static Request request(byte[] line) throws IOException {
        return (Request) read(line, Requests.READER);
    }

    public static AgentMessage message(byte[] line) throws IOException {
        return (AgentMessage) read(line, Messages.READER);
    }

    /** The value as one line, newline included. */
    public static byte[] line(Object value) {
        try {
            byte[] json = JSON.writeValueAsBytes(value);
            byte[] line = Arrays.copyOf(json, json.length + 1);
            line[json.length] = '\n';
            return line;
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The value as JSON for people to read and edit. */
    public static String pretty(Object value) throws IOException {
        Separators style = Separators.createDefaultInstance()
                .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                .withObjectEmptySeparator("")
                .withArrayEmptySeparator("");
        return JSON.writer(new DefaultPrettyPrinter(style).withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE))
                .writeValueAsString(value);
    }

    /** Reads a record. The result has no null where its type forbids one. */
    public static <T> T read(byte[] json, Class<T> type) throws IOException {
        return type.cast(read(json, JSON.readerFor(type)));
    }

    private static Object read(byte[] json, ObjectReader reader) throws IOException {
        try {
            return RequiredFields.check(reader.<Object>readValue(json));
        } catch (JsonMappingException e) {
            throw JsonErrors.withValue(e, reader.createParser(json));
        }
    }

    public static <T> T read(@Nullable JsonNode json, Class<T> type) throws IOException {
        try {
            return RequiredFields.check(JSON.treeToValue(json, type));
        } catch (JsonMappingException e) {
            throw json == null ? e : JsonErrors.withValue(e, json.traverse());
        }
    }

    private static String release() {
        try (InputStream text = requireNonNull(Wire.class.getResourceAsStream("release.txt"))) {
            return new String(text.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
