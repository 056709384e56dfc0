package org.slotwarden.core.explain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.core.explain.Logs.explain;
import static org.slotwarden.core.explain.Logs.only;
import static org.slotwarden.core.explain.Logs.read;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotwarden.protocol.model.Finding;

/** What ran out, what filled it, and whether anything was killed. */
class ExplainNodeTest {
    private static final String SLAB = "cases/node-filled-by-slab.dmesg";

    /** A node of 16 GiB whose slab is small, with these counts in the place of its own. */
    private static String node(String counts, String moreLines) throws IOException {
        String log = read(SLAB)
                .replace("unreclaimable:3880000", "unreclaimable:20000")
                .replaceAll(".*skbuff.*\n", "");
        for (String count : counts.split(" ", -1))
            log = log.replaceFirst(" " + count.replaceAll("\\d+$", "") + "\\d+", " " + count);
        return log.replace("Free swap  = 0kB", moreLines);
    }

    private static String upToTheVictim(String name) throws IOException {
        return read(name).replaceAll("(?m)^.*(oom-kill:|Killed process|Kernel panic).*\n?", "");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "active_anon:4000000|x|processes|15,624 MiB of processes'|RESERVED_MEMORY",
                "active_anon:4000000 shmem:3500000|x|shared|13,672 MiB of shared memory or tmpfs|df -t tmpfs",
                "shmem:300|Node 0 hugepages_total=14 hugepages_free=14 hugepages_surp=0 hugepages_size=1048576kB|huge-pages|14,336 MiB of reserved huge pages|vm.nr_hugepages",
                "pagetables:3800000|x|page-tables|14,844 MiB of page tables|fewer such processes",
                "slab_reclaimable:3800000|x|reclaimable-slab|14,844 MiB of the kernel's reclaimable slab|directory entries",
                "shmem:300|x|unexplained|15,567 MiB of something that|a driver's",
                "active_anon:2300000 slab_unreclaimable:1800000|x|processes|7,031 MiB of the kernel's slab|slabtop"
            })
    void whatFilledANodeHasItsOwnRemedy(String counts, String line, String part, String summary, String remedy)
            throws IOException {
        Finding finding = only(node(counts, line));
        assertThat(finding.evidence()).containsEntry("filledBy", part);
        assertThat(finding.summary()).contains(summary);
        assertThat(finding.remedy()).contains(remedy);
        assertThat(finding.remedy().contains("RESERVED_MEMORY"))
                .isEqualTo(part.equals("processes") || part.equals("huge-pages"));
    }

    @Test
    void theCountsMayBeOneRecord() throws IOException {
        assertThat(only(read(SLAB).replaceAll("\n\\[[\\d.]+]  (?=\\w+:)", "#012 "))
                        .evidence())
                .containsEntry("filledBy", "slab");
    }

    @Test
    void countsThatAreMissingAreNotPutOnADriver() throws IOException {
        assertThat(only(read(SLAB).replaceAll(".*slab_unreclaimable.*\n", "")).evidence())
                .doesNotContainKey("filledBy");
    }

    @ParameterizedTest
    @ValueSource(strings = {"no such line", "Normal: ", "Normal: |1500 9120"})
    void pagesOf64KiBAreToldFromWhateverTheReportHas(String lost) throws IOException {
        assertThat(only(read("cases/free-but-cma.dmesg").replaceAll(".*(" + lost + ").*\n", ""))
                        .summary())
                .contains("Of its 4,096 MiB, the node held 2,936 MiB of processes'");
    }

    @ParameterizedTest
    @CsvSource({
        "0x6200ca, Normal, DMA32, oom.unknown, The node had",
        "0xcc4, DMA32, Normal, oom.node, the DMA zones",
        "0xcc1, DMA, Normal, oom.node, the DMA zones",
        "0xd0, Normal, HighMem, oom.node, high memory",
        "0xcc0, Normal, Movable, oom.node, Movable zone"
    })
    void aZoneCountsOnlyIfTheAllocationCouldUseIt(String mask, String full, String free, String kind, String words)
            throws IOException {
        Finding finding = only("""
                job invoked oom-killer: gfp_mask=%s, order=0, oom_score_adj=0
                Node 0 %s free:3000kB min:3700kB low:4600kB high:5500kB present:1048576kB
                Node 0 %s free:5000000kB min:9000kB low:11000kB high:13000kB present:7340032kB
                2097152 pages RAM
                Out of memory: Killed process 7 (job) total-vm:9kB, anon-rss:8kB
                """.formatted(mask, full, free));
        assertThat(finding.kind()).isEqualTo(kind);
        assertThat(finding.summary()).contains(words);
        assertThat(String.valueOf(finding.remedy())).doesNotContain("RESERVED_MEMORY");
    }

    /** A tilde is a line break. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "panic-no-kill|Out of memory and no killable processes...~Kernel panic - not syncing: System is deadlocked on memory~CPU: 0 PID: 1~---[ end Kernel panic - not syncing: System is deadlocked on memory ]---|oom.node|no-victim-panic",
                "panic-no-kill|Kernel panic - not syncing: Out of memory and no killable processes...|oom.node|no-victim-panic",
                "panic-no-kill|Kernel panic - not syncing: Out of memory: compulsory panic_on_oom is enabled|oom.node|panic",
                "panic-no-kill|''|oom.node|cut-off",
                "panic-no-kill|Out of memory: Kill process 7301 (sim) score 480 or sacrifice child|oom.node|cut-off",
                "service-it-held|Kernel panic - not syncing: Out of memory: compulsory panic_on_oom is enabled|oom.unknown|panic",
                "v1-memsw-limit|Out of memory and no killable processes...|oom.job-limit|no-victim",
                "sysrq-f|Out of memory and no killable processes...~sysrq: OOM request ignored. No task eligible|oom.manual|no-victim"
            })
    void noKillIsToldThatTheLogDoesNotShow(String name, String end, String kind, String outcome) throws IOException {
        Finding finding = only(upToTheVictim("cases/" + name + ".dmesg") + end.replace('~', '\n'));
        assertThat(finding.kind()).isEqualTo(kind);
        assertThat(finding.evidence()).containsEntry("outcome", outcome);
        assertThat(finding.summary().replace("Nothing was killed", "")).doesNotContain("was killed");
        assertThat(finding.ownerNote()).isNull();
    }

    @ParameterizedTest
    @CsvSource({
        "Manual OOM|moom_callback, -1",
        "Manual OOM, 0",
        "moom_callback, 0",
        "invoked|oom-kill:|moom_callback, 0"
    })
    void anyOneSignShowsASysrq(String lostLines, int order) throws IOException {
        String log = read("cases/sysrq-f.dmesg")
                .replace("order=-1", "order=" + order)
                .replace("sysrq:", "SysRq :");
        assertThat(only(log.replaceAll(".*(" + lostLines + ").*\n", "")).kind()).isEqualTo("oom.manual");
    }

    @Test
    void theLastLineOfEl6ShowsAKill() throws IOException {
        assertThat(
                        only("Out of memory: Kill process 7 (job) score 9 or sacrifice child\nKilled process 7, UID 500, (job) total-vm:9000kB, anon-rss:8192kB, file-rss:4kB")
                                .summary())
                .startsWith("Process 7 (job) was killed because the node ran out of memory. The process used 8 MiB.");
    }

    @Test
    void theKillAfterAManualOneIsItsOwn() throws IOException {
        assertThat(explain(read("cases/sysrq-f.dmesg") + read(SLAB).replace("7301", "7302"))
                        .findings())
                .extracting(Finding::kind)
                .containsExactly("oom.manual", "oom.node");
    }

    /** Each is a usage and a limit in MiB. */
    @ParameterizedTest
    @CsvSource({
        "4096 4096, 6144 6144, 0 99999, 'the memory and swap limit of 6,144 MiB'",
        "4096 4096, 4096 6144, 0 99999, 'the limit of 4,096 MiB'",
        "4096 4096, 4096 4096, 0 99999, 'the limit of 4,096 MiB'",
        "3000 4096, 4096 4096, 0 99999, 'the memory and swap limit of 4,096 MiB'",
        "3000 4096, 6143 6144, 0 99999, 'the memory and swap limit of 6,144 MiB'",
        "900 4096, 900 6144, 512 512, 'the kernel memory limit of 512 MiB'"
    })
    void theLimitThatWasReachedIsNamed(String memory, String withSwap, String kernel, String words) throws IOException {
        String log = read("cases/v1-memsw-limit.dmesg");
        for (var counter :
                Map.of(" memory", memory, "swap", withSwap, "kmem", kernel).entrySet()) {
            String[] mib = counter.getValue().split(" ", -1);
            log = log.replaceFirst(
                    counter.getKey() + ": usage \\d+kB, limit \\d+kB",
                    counter.getKey() + ": usage " + Long.parseLong(mib[0]) * 1024 + "kB, limit "
                            + Long.parseLong(mib[1]) * 1024 + "kB");
        }
        assertThat(only(log).summary()).contains(words);
    }
}
