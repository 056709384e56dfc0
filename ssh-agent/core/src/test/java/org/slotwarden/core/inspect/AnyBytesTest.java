package org.slotwarden.core.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.slotwarden.core.files.MemoryFiles;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.report.ReportText;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.DurationInput;
import org.slotwarden.protocol.text.SizeInput;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.MessageReader;
import org.slotwarden.protocol.wire.Wire;

/** Every parser takes any bytes: it reads them, or refuses them as bad input. Noise alone gets nowhere, so real files are damaged. */
class AnyBytesTest {
    private static final List<String> SPLINTERS = List.of(
            "",
            "\n",
            " ",
            "\0",
            "-",
            "-1",
            "0",
            "99999999999999999999",
            "9223372036854775807",
            "1e999",
            "null",
            "[",
            "{}",
            "\"",
            "\\",
            "\\x",
            "/",
            "(",
            ")",
            ":",
            "=",
            ",",
            "\uFFFD",
            "max");
    private static final Pattern PART = Pattern.compile("\\d+|\"[^\"]*\"|\\w+|.", Pattern.DOTALL);
    private static final List<Map<String, String>> CAPTURES = Stream.of(
                    "v2-healthy", "v2-node-oom", "v1-oom-wait", "v1-escaped", "schedd-flood")
            .map(name -> texts(Capture.open(capture(name)), ""))
            .toList();

    private static Path capture(String name) {
        return Path.of("src/test/captures", name + ".tar.gz");
    }

    private static Map<String, String> texts(NodeFiles files, String path) {
        Map<String, String> texts = new TreeMap<>();
        if (files.read(path) != null) texts.put(path, files.read(path));
        files.names(path).forEach(name -> texts.putAll(texts(files, path + "/" + name)));
        return texts;
    }

    private static String damaged(String text, Random random) {
        if (random.nextInt(10) == 0) return text.substring(0, random.nextInt(text.length() + 1));
        if (random.nextInt(20) == 0) {
            byte[] noise = new byte[random.nextInt(200)];
            random.nextBytes(noise);
            return new String(noise, UTF_8);
        }
        int oneIn = 1 + random.nextInt(Math.min(100, 1 + text.length() / 4));
        return PART.matcher(text)
                .replaceAll(part -> Matcher.quoteReplacement(
                        random.nextInt(oneIn) == 0 ? SPLINTERS.get(random.nextInt(SPLINTERS.size())) : part.group()));
    }

    private static void readsOrRefuses(org.assertj.core.api.ThrowableAssert.ThrowingCallable reading) {
        Throwable thrown = org.assertj.core.api.Assertions.catchThrowable(reading);
        if (thrown != null) assertThat(thrown).isInstanceOfAny(BadInputException.class, IOException.class);
    }

    private static List<String> protocol() throws IOException {
        return Files.readAllLines(Path.of("../protocol/src/test/resources/protocol-1.jsonl"));
    }

    @Property(seed = "3", tries = 400, shrinking = net.jqwik.api.ShrinkingMode.OFF)
    void aNodeWithAnyTextInItsFilesGivesAReportThatAClientCanRead(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Map<String, String> texts = new TreeMap<>(CAPTURES.get(random.nextInt(CAPTURES.size())));
        int oneIn = 2 + random.nextInt(8);
        texts.replaceAll((path, text) -> random.nextInt(oneIn) == 0 ? damaged(text, random) : text);
        NodeReport report = Inspection.ofCapture(new MemoryFiles(texts));
        assertThat(ReportText.of(Wire.read(Wire.line(report), NodeReport.class)))
                .isNotBlank();
    }

    @Property(seed = "4", tries = 100, shrinking = net.jqwik.api.ShrinkingMode.OFF)
    void aDamagedArchiveOpensOrIsRefused(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Path file = Files.createTempFile("capture", ".tar.gz");
        try {
            try (InputStream in = new GZIPInputStream(Files.newInputStream(capture("v2-healthy")));
                    OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
                byte[] tar = in.readNBytes(64 << 10);
                for (int i = random.nextInt(40); i >= 0; i--) tar[random.nextInt(tar.length)] = (byte) random.nextInt();
                out.write(tar);
            }
            readsOrRefuses(() -> Capture.open(file));
        } finally {
            Files.delete(file);
        }
    }

    @Property(seed = "5", tries = 2000, shrinking = net.jqwik.api.ShrinkingMode.OFF)
    void policiesSizesAndMessagesReadOrAreRefused(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        String policy =
                "{\"mode\":\"hard\",\"factor\":1.5,\"allowance\":\"2 GiB\",\"overrides\":[{\"owner\":\"a\",\"graceSeconds\":5}],\"htcondor\":{\"MEMORY\":\"8G\",\"MAX_JOBS_SUBMITTED\":9}}";
        readsOrRefuses(() -> PolicyJson.parse(damaged(policy, random).getBytes(UTF_8), "p.json"));
        readsOrRefuses(() -> SizeInput.parse(damaged("1,024.5 GiB", random)));
        readsOrRefuses(() -> DurationInput.seconds("--for", damaged("90 min", random), 30));
        byte[] line = damaged(protocol().get(random.nextInt(protocol().size())).replaceFirst("^> *", ""), random)
                .getBytes(UTF_8);
        readsOrRefuses(() -> Wire.request(line));
        readsOrRefuses(() -> Wire.message(line));
    }

    @Property(seed = "6", tries = 50, shrinking = net.jqwik.api.ShrinkingMode.OFF)
    void theProtocolReadsTheSameOneByteAtATime(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        byte[] stream = protocol().stream()
                .map(line -> random.nextInt(4) == 0 ? damaged(line, random) : line)
                .collect(joining(random.nextBoolean() ? "\n" : "\r\n", "", "\n"))
                .getBytes(UTF_8);
        List<Object> whole = messages(stream, stream.length);
        assertThat(whole).hasAtLeastOneElementOfType(AgentMessage.class);
        assertThat(messages(stream, 1)).isEqualTo(whole);
        assertThat(messages(stream, 1 + random.nextInt(300))).isEqualTo(whole);
    }

    private static List<Object> messages(byte[] stream, int bytesAtATime) {
        MessageReader reader = new MessageReader(new ByteArrayInputStream(stream) {
            @Override
            public synchronized int read(byte[] to, int offset, int length) {
                return super.read(to, offset, Math.min(length, bytesAtATime));
            }
        });
        List<Object> all = new ArrayList<>();
        while (true) {
            try {
                all.add(reader.next());
            } catch (EOFException end) {
                return all;
            } catch (IOException refused) {
                all.add("refused");
            }
        }
    }

    @net.jqwik.api.Example
    void whatACaptureLeavesOutChangesNoFinding() {
        for (Map<String, String> whole : CAPTURES) {
            Map<String, String> texts = new TreeMap<>(whole);
            texts.computeIfPresent(
                    Capture.KERNEL_LOG,
                    (path, log) -> Redaction.kernelLog((log + "\n5,9999,999999999,-;audit: type=1309 a1=\"hunter2\"")
                            .lines()
                            .toList()));
            texts.computeIfPresent(
                    Capture.CONFIG,
                    (path, dump) -> Redaction.config(dump + "\nSTARTD_CRON_MEMORY_ARGS = --token hunter2"));
            texts.computeIfPresent(
                    "/proc/self/mountinfo",
                    (path, mounts) -> Redaction.mounts(
                            mounts + "9 1 0:9 / /dav rw - fuse https://bob:hunter2@h/x rw,password=hunter2\n"));
            assertThat(texts.values()).noneMatch(text -> text.contains("hunter2"));
            assertThat(Inspection.ofCapture(new MemoryFiles(texts)))
                    .isEqualTo(Inspection.ofCapture(new MemoryFiles(whole)));
        }
    }
}
