package org.slotwarden.core.inspect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.ReserveReport;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.model.SlotReport;

/** The reserve, the cache and the configuration. */
class MemoryAdviceTest {
    private static final String NODE_KILL =
            "3,9,900000000,-;Out of memory: Killed process 7 (job) total-vm:9kB, anon-rss:2048kB, file-rss:0kB, shmem-rss:0kB\n";

    private final MadeUpNode node = new MadeUpNode(2);

    @Test
    void aJobAtItsLimitOnHotCacheAndSlabIsHealthy() {
        node.job(1, MadeUpNode.stat(500, 400, 0) + "slab_reclaimable " + 120 * MIB + "\n")
                .memory(15_000, "")
                .put(node.directory(MadeUpNode.slot(1)) + "/memory.max", "" + GIB)
                .put(node.directory(MadeUpNode.slot(1)) + "/memory.current", "" + 1020 * MIB)
                .put("/proc/pressure/memory", "");
        NodeReport report = node.inspect();
        assertThat(report.findings()).extracting(Finding::kind).containsExactly("config.hard-limit");
        assertThat(report.slots())
                .extracting(SlotReport::usedBytes, SlotReport::swapBytes, SlotReport::pressurePercent)
                .containsExactly(tuple(500 * MIB, null, null));
        assertThat(report.health().reserve()).isEqualTo(new ReserveReport(16 * GIB, 14 * GIB, 884 * MIB, null));
    }

    @Test
    void sharedMemoryAndSwapCannotHideAnOverrun() {
        node.job(1, MadeUpNode.stat(100, 0, 1000))
                .job(2, MadeUpNode.stat(900, 0, 0))
                .put(node.directory(MadeUpNode.slot(2)) + "/memory.swap.current", "" + 300 * MIB);
        assertThat(node.findings("job.over-limit")).extracting(Finding::jobId).containsExactly("1.0", "2.0");
    }

    @ParameterizedTest
    @CsvSource({
        "23.9.6, 100, 920, true",
        "25.0.13, 100, 920, false",
        "23.9.6, 1000, 20, false",
        "23.9.6, 100, 20, false"
    })
    void cacheIsBlamedOnlyWhereItExplainsHtcondorsFigure(String version, long ownMiB, long cacheMiB, boolean blamed) {
        node.condor(version, 14_336)
                .starter(1, ",'ResidentSetSize':1048576")
                .cgroup(MadeUpNode.slot(1), MadeUpNode.stat(ownMiB, cacheMiB, 0))
                .jobProcess(101, 100, MadeUpNode.slot(1));
        assertThat(node.findings("job.cache-blamed")).hasSize(blamed ? 1 : 0);
    }

    @ParameterizedTest
    @CsvSource({"600000, 12000, true", "600000, 500, false", "1000, 12000, false"})
    void rereadingIsStarvationOnlyWhileTheNodeHasRoom(long pages, long availableMiB, boolean starved) {
        node.job(1, MadeUpNode.stat(10, 1010, 0) + "workingset_refault " + pages + "\n")
                .memory(availableMiB, "")
                .put(node.directory(MadeUpNode.slot(1)) + "/memory.max", "" + GIB)
                .put(node.directory(MadeUpNode.slot(1)) + "/memory.current", "" + GIB);
        assertThat(node.findings("job.cache-starved")).hasSize(starved ? 1 : 0);
    }

    @Test
    void theReserveNamesServicesAndHugePagesAndIsAdviceUntilAKill() {
        node.cgroup("/system.slice/squid.service", MadeUpNode.stat(3000, 5000, 0))
                .memory(11_000, "Hugetlb: 2097152 kB\n");
        Finding finding = node.finding("node.");
        assertThat(finding.severity()).isEqualTo(Severity.ADVICE);
        assertThat(finding.summary())
                .endsWith("up to 5,384 MiB has been held outside jobs: squid.service 3,000 MiB, huge pages 2,048 MiB.");
        assertThat(finding.fix().knobs()).isEqualTo(Map.of("RESERVED_MEMORY", "6016"));
        assertThat(node.put(Capture.KERNEL_LOG, NODE_KILL).finding("node.").severity())
                .isEqualTo(Severity.CRITICAL);
        assertThat(node.config("RESERVED_MEMORY = 6016").finding("node.").fix().action())
                .isEqualTo(Fix.RESTART_STARTD);
        assertThat(node.condor("25.0.13", 16_384 - 6016).findings("node.")).isEmpty();
    }

    @Test
    void theReserveIsAWarningWhenJobsWerePromisedWhatIsNotThere() {
        assertThat(node.job(1, MadeUpNode.stat(100, 0, 0))
                        .memory(500, "")
                        .finding("node.")
                        .severity())
                .isEqualTo(Severity.WARNING);
    }

    @Test
    void neitherZfsCacheNorADockerJobIsAService() {
        node.memory(7000, "")
                .put("/proc/spl/kstat/zfs/arcstats", "c_min 4 0\nsize 4 " + 7 * GIB + "\n")
                .starter(1, "")
                .cgroup("/system.slice/docker-1.scope", MadeUpNode.stat(1000, 0, 0));
        assertThat(node.findings("node.")).isEmpty();
    }

    @Test
    void overcommitIsRespectedOnceItIsStated() {
        node.config("MEMORY = 16384 * 1.5\nRESERVED_MEMORY = 2048").condor("25.0.13", 22_528);
        assertThat(node.finding("node.").remedy()).contains("overcommitRatio");
        assertThat(node.findings("config.restart-pending")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "25.0.13, '', config.hard-limit, lose their cache",
        "10.0.9, '', config.no-limit, Nothing limits",
        "23.0.28, soft, config.no-limit, sets no limit in HTCondor 23.0.28",
        "23.0.28, Hard, config.no-limit, sets no limit",
        "9.0.19, soft, config.soft-limit, OOM killer off"
    })
    void theStockAdviceFitsTheVersion(String version, String policy, String kind, String words) {
        Finding finding = new MadeUpNode(1)
                .condor(version, 14_336)
                .config("CGROUP_MEMORY_LIMIT_POLICY = " + policy)
                .finding("config.");
        assertThat(finding).extracting(Finding::kind, Finding::severity).containsExactly(kind, Severity.ADVICE);
        assertThat(finding.summary()).contains(words);
        assertThat(finding.remedy()).contains("HTCondor " + version + " on cgroup v1");
    }

    @Test
    void aLowLimitIsExplained() {
        assertThat(node.config("CGROUP_LOW_MEMORY_LIMIT = 0.8 * Memory")
                        .finding("config.low-limit")
                        .summary())
                .contains("caps nothing");
    }
}
