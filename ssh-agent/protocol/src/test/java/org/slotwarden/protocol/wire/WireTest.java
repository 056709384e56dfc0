package org.slotwarden.protocol.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.model.Severity;

class WireTest {
    private static final String HELLO =
            "{\"type\":\"hello\",\"protocol\":1,\"agentVersion\":\"0.1.0\",\"host\":\"wn001\",\"admin\":true}\n";

    private static MessageReader oneByteAtATime(String text) {
        return new MessageReader(new ByteArrayInputStream(text.getBytes(UTF_8)) {
            @Override
            public synchronized int read(byte[] bytes, int offset, int length) {
                return super.read(bytes, offset, 1);
            }
        });
    }

    @Test
    void protocolOneReadsAndWritesExactlyAsReleased() throws IOException {
        List<String> lines = Files.readAllLines(Path.of("src/test/resources/protocol-1.jsonl"));
        assertThat(lines).hasSizeGreaterThan(10);
        for (String line : lines) {
            Object value = line.startsWith(">")
                    ? Wire.read(line.substring(1).getBytes(UTF_8), Request.class)
                    : oneByteAtATime(line + "\r\n").next();
            assertThat(new String(Wire.line(value), UTF_8)).isEqualTo(line.replaceFirst("^>", "") + "\n");
        }
    }

    @Test
    void unknownTypesFieldsAndSeveritiesAreHarmless() throws IOException {
        MessageReader reader = oneByteAtATime("""
                {"type":"weather","rain":[1,2]}

                {"type":"summary","atMillis":1,"new":{},"findings":[{"kind":"x.y","severity":"dire","summary":"é","evidence":{}}]}
                """);
        assertThat(reader.next()).isEqualTo(new AgentMessage.Unknown());
        assertThat(((AgentMessage.Summary) reader.next()).findings())
                .containsExactly(Finding.ofNode("x.y", Severity.WARNING, "é", null));
        assertThatThrownBy(reader::next).isInstanceOf(EOFException.class);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "null",
                "{\"type\":\"event\"}",
                "{\"type\":\"summary\",\"runs\":[null]}",
                "{\"type\":\"summary\",\"runs\":[{\"runId\":\"1\"}]}"
            })
    void aMessageThatLacksARequiredPartIsRefused(String line) {
        assertThatThrownBy(oneByteAtATime(line + "\n")::next)
                .isInstanceOf(IOException.class)
                .isNotInstanceOf(EOFException.class);
    }

    @Test
    void aLoginScriptMayPrintBeforeTheGreeting() throws IOException {
        assertThat(oneByteAtATime("Welcome to the farm\n" + HELLO).hello().host())
                .isEqualTo("wn001");
        assertThatThrownBy(oneByteAtATime(HELLO.replace(":1,", ":2,"))::hello)
                .hasMessageContaining("speaks protocol 2");
    }

    @Test
    void anOverlongLineIsRefusedBeforeItEnds() {
        assertThatThrownBy(() -> new LineSplitter(10).feed(new byte[11], 0, 11))
                .hasMessage("a line is longer than 10 bytes");
    }

    @Test
    void unknownUnlimitedAndZeroStayApart() throws IOException {
        KernelLimits limits = new KernelLimits(Limit.UNLIMITED, new Limit(0), null, null);
        assertThat(new String(Wire.line(limits), UTF_8)).isEqualTo("{\"memory\":\"unlimited\",\"swap\":0}\n");
        assertThat(Wire.read(Wire.line(limits), KernelLimits.class)).isEqualTo(limits);
    }
}
