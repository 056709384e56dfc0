package org.slotwarden.core.inspect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.ProcessReport;
import org.slotwarden.protocol.model.ScheddReport;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.text.BadInputException;

/** The captures are instants of real nodes, taken in the lab. */
class CaptureTest {
    @TempDir
    Path temp;

    private static Path capture(String name) {
        return Path.of("src/test/captures", name + ".tar.gz");
    }

    /** Leaves out advice, but for that on containment. */
    private static List<Finding> notable(String name) {
        return inspect(name).findings().stream()
                .filter(finding ->
                        finding.severity() != Severity.ADVICE || finding.kind().startsWith("containment."))
                .toList();
    }

    private static NodeReport inspect(String name) {
        return Inspection.ofCapture(Capture.open(capture(name)));
    }

    @Test
    void aHealthyNodeGivesItsFiguresAndOnlyAdvice() {
        NodeReport report = inspect("v2-healthy");
        assertThat(report.cgroupVersion()).isEqualTo(2);
        assertThat(report.slots())
                .extracting(
                        SlotReport::name,
                        SlotReport::jobId,
                        SlotReport::owner,
                        SlotReport::provisionedBytes,
                        SlotReport::usedBytes,
                        SlotReport::swapBytes)
                .containsExactly(
                        tuple("slot1_1", "1.0", "alice@wn001.example.org", 256 * MIB, 1_093_632L, 0L),
                        tuple("slot1_2", "2.0", "bob@wn001.example.org", 256 * MIB, 104_902_656L, 0L),
                        tuple("slot1_3", "3.0", "bob@wn001.example.org", 256 * MIB, 125_878_272L, 0L));
        assertThat(report.slots().get(0).cacheBytes()).isEqualTo(266_043_392L);
        assertThat(report.slots().get(0).processes())
                .extracting(ProcessReport::pid, ProcessReport::waitChannel)
                .containsExactly(tuple(633, "hrtimer_nanosleep"));
        assertThat(report.findings()).extracting(Finding::severity).containsOnly(Severity.ADVICE);
        assertThat(report.findings())
                .filteredOn(finding -> finding.slot() != null)
                .extracting(Finding::kind, Finding::slot)
                .containsExactly(tuple("job.cache-blamed", "slot1_1"), tuple("job.cache-starved", "slot1_1"));
    }

    @Test
    void aJobsOwnLimitIsToldFromTheNodeRunningOut() {
        NodeReport report = inspect("v2-node-oom");
        assertThat(notable("v2-node-oom"))
                .extracting(Finding::kind, Finding::slot, Finding::jobId)
                .containsExactly(
                        tuple("oom.job-limit", "slot1_4", null),
                        tuple("oom.node", "slot1_2", null),
                        tuple("node.reserve-too-small", null, null));
        assertThat(notable("v2-node-oom").get(2).summary()).contains("squid.service 2,000 MiB");
        assertThat(report.services().get(0).name()).isEqualTo("squid.service");
        assertThat(report.atMillis()).isEqualTo(1_798_200_275_000L + 436_730);
    }

    @Test
    void aParkedJobIsAnOomWait() {
        assertThat(notable("v1-oom-wait"))
                .extracting(Finding::kind, Finding::slot, Finding::jobId)
                .containsExactly(tuple("stuck.oom-wait", "slot1_4", "4.0"));
    }

    @Test
    void anEscapedJobIsListedAndEmptyLeftoversAreNot() {
        NodeReport report = inspect("v1-escaped");
        assertThat(report.cgroupVersion()).isEqualTo(1);
        assertThat(report.slots())
                .extracting(SlotReport::name, SlotReport::jobId)
                .containsExactly(tuple("slot1_1", "1.0"), tuple("slot1_2", "2.0"), tuple("slot1_3", "3.0"));
        assertThat(notable("v1-escaped"))
                .extracting(Finding::kind, Finding::slot, Finding::jobId)
                .containsExactlyInAnyOrder(
                        tuple("oom.job-limit", "slot1_4", null),
                        tuple("containment.escaped", "slot1_2", "2.0"),
                        tuple("containment.leftover", "slot1_4", null),
                        tuple("containment.leftover", "slot1_16", null));
        assertThat(report.slots().get(1))
                .extracting(SlotReport::usedBytes, SlotReport::approximate)
                .containsExactly(102_372 * 1024L, true);
    }

    @Test
    void aFloodIsFoundAndAnIdleClaimIsNoSlot() {
        assertThat(notable("schedd-flood")).extracting(Finding::kind).containsExactly("schedd.held-flood");
        assertThat(inspect("schedd-flood").health().schedd())
                .extracting(ScheddReport::heldJobs, ScheddReport::workers, ScheddReport::queueLogBytes)
                .containsExactly(12_000L, 2, 1_613_983L);
        assertThat(inspect("schedd-flood").slots()).isEmpty();
    }

    @Test
    void unpackedAndRepackedCapturesReadTheSame() throws Exception {
        Path folder = Files.createDirectory(temp.resolve("my node"));
        tar("-C", folder.toString(), "-xzf", capture("v1-oom-wait").toString());
        tar("-C", temp.toString(), "-czf", temp.resolve("again.tgz").toString(), "my node");
        for (Path path : List.of(folder, temp.resolve("again.tgz"))) {
            assertThat(Inspection.ofCapture(Capture.open(path)))
                    .usingRecursiveComparison()
                    .ignoringFieldsMatchingRegexes(".*runId", ".*fix.target")
                    .isEqualTo(inspect("v1-oom-wait"));
        }
    }

    @Test
    void whatIsNoWholeCaptureIsRefusedByName() throws Exception {
        byte[] whole = Files.readAllBytes(capture("v2-healthy"));
        Path cut = Files.write(temp.resolve("cut.tar.gz"), Arrays.copyOf(whole, whole.length - 6));
        Path text = Files.writeString(temp.resolve("notes.txt"), "hello");
        Files.createSymbolicLink(temp.resolve("link"), text);
        tar("-C", temp.toString(), "-czf", temp.resolve("link.tgz").toString(), "link");
        for (Path path : List.of(cut, text, temp, temp.resolve("absent"), temp.resolve("link.tgz"))) {
            assertThatThrownBy(() -> Capture.open(path))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageStartingWith(path.toString());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "../etc/, 1, 1, points outside",
        "/etc/, 1, 1, points outside",
        "dev/, 1, 17000000, is larger than 16 MiB",
        "a/, 50000, 1, header is longer",
        "a/, 20000, 1, nested too deep"
    })
    void anEntryThatWouldEscapeOrFillTheHeapIsRefused(String name, int times, int bytes, String cause)
            throws Exception {
        Path file = temp.resolve("bad.tgz");
        Files.write(temp.resolve("x"), new byte[bytes]);
        tar("-C", temp.toString(), "-czPf", file.toString(), "--transform", "s,^," + name.repeat(times) + ",", "x");
        assertThatThrownBy(() -> Capture.open(file))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void anUnpackedCaptureWithALinkIsRefusedToo() throws Exception {
        tar("-C", temp.toString(), "-xzf", capture("v2-healthy").toString());
        Files.createSymbolicLink(temp.resolve("proc/extra"), capture("v1-escaped"));
        assertThatThrownBy(() -> Capture.open(temp))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("entry proc/extra is a link");
    }

    private static void tar(String... arguments) throws Exception {
        assertThat(new ProcessBuilder(Stream.concat(Stream.of("tar"), Stream.of(arguments))
                                .toList())
                        .start()
                        .waitFor())
                .isZero();
    }
}
