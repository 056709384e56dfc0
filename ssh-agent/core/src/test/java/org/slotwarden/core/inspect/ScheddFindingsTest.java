package org.slotwarden.core.inspect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.core.kernel.ScheddReader;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.ScheddReport;
import org.slotwarden.protocol.model.Severity;

class ScheddFindingsTest {
    private final MadeUpNode node =
            new MadeUpNode(2).process(10, "condor_schedd", MadeUpNode.MASTER, 0, "/condor.service");

    private MadeUpNode ad(long held, long ageSeconds) {
        return node.put(
                "/spool/.schedd_classad",
                "MyCurrentTime = %d\nTotalHeldJobs = %d\nTotalJobAds = %2$d\n"
                        .formatted(MadeUpNode.NOW_SECONDS - ageSeconds, held));
    }

    @Test
    void aBusyScheddIsHealthy() {
        ad(9999, 600)
                .resident(10, 1500)
                .put(ScheddReader.LOG_BYTES_FILE, "" + 900 * MIB)
                .put(ScheddReader.FREE_BYTES_FILE, "" + 2 * GIB);
        assertThat(node.findings("schedd.")).isEmpty();
    }

    @Test
    void aFloodThatHasReachedTheCapIsCritical() {
        assertThat(ad(10_000, 5).finding("schedd.").severity()).isEqualTo(Severity.WARNING);
        assertThat(node.config("MAX_JOBS_SUBMITTED = 10000").finding("schedd."))
                .matches(finding -> finding.severity() == Severity.CRITICAL
                        && finding.summary().endsWith("nobody can submit."));
    }

    @Test
    void anOldAdMeansAStallOnlyOfAScheddThatHasRunSince() {
        assertThat(ad(5, 700).finding("schedd.stalled").remedy()).contains("Never move");
        assertThat(node.config("SCHEDD_INTERVAL = 900").findings("schedd.")).isEmpty();
        assertThat(node.config("SCHEDD_INTERVAL = 300")
                        .change("/proc/10/stat", " 10 0\n", " 95000 0\n")
                        .findings("schedd."))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"1400, 90000, ADVICE", "1400, 2000, WARNING", "500, 400, CRITICAL"})
    void theQueueLogIsHeldAgainstTheFreeDisk(long logMiB, long freeMiB, Severity severity) {
        ad(5, 5).put(ScheddReader.LOG_BYTES_FILE, "" + logMiB * MIB)
                .put(ScheddReader.FREE_BYTES_FILE, "" + freeMiB * MIB);
        assertThat(node.finding("schedd.queue-log").severity()).isEqualTo(severity);
    }

    @Test
    void workersCountOnlyWhatTheyDoNotShare() {
        ad(5, 5).resident(10, 3000).memory(2000, "").process(20, "condor_shadow", 10, 0, "/condor.service");
        for (int pid : List.of(11, 12))
            node.process(pid, "condor_schedd", 10, 0, "/condor.service")
                    .resident(pid, 3000)
                    .put("/proc/" + pid + "/smaps_rollup", "Private_Dirty: 102400 kB\n");
        assertThat(node.inspect().health().schedd())
                .extracting(ScheddReport::workers, ScheddReport::workersPrivateBytes)
                .containsExactly(2, 200 * MIB);
        assertThat(node.finding("schedd.").severity()).isEqualTo(Severity.ADVICE);
        Finding eating =
                node.put("/proc/11/smaps_rollup", "Private_Dirty: 2900000 kB\n").finding("schedd.query-workers");
        assertThat(eating.severity()).isEqualTo(Severity.WARNING);
        assertThat(eating.fix().knobs()).isEqualTo(Map.of("SCHEDD_QUERY_WORKERS", "1"));
    }

    @Test
    void missingCapsAreAdviceWithTheirCatch() {
        assertThat(ad(5, 5).config("MAX_JOBS_SUBMITTED = 2147483647")
                        .finding("schedd.no-caps")
                        .remedy())
                .contains("counts held jobs");
    }
}
