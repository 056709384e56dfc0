package org.slotwarden.core.explain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.slotwarden.core.explain.Logs.explain;
import static org.slotwarden.core.explain.Logs.only;
import static org.slotwarden.core.explain.Logs.read;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.protocol.model.Finding;

/** One log of each kind that was once misread. */
class ExplainCasesTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "htcondor-event.log|oom.reported|Job 812.4 was held for an OOM kill in slot1_3 of wn001.example.org, at a limit of 2,048 MiB.|journalctl -k",
                "oom-wait.stack|stuck.oom-wait|OOM killer switched off|back on",
                "prefix-cjk.dmesg-T|oom.job-limit|in slot1_3 was killed when its slot reached the limit of 2,048 MiB|request more",
                "panic-no-kill.dmesg|oom.node|Nothing was killed: the kernel panicked|largest processes",
                "free-but-cma.dmesg|oom.node|1,024 MiB free of a kind that this allocation could not use|cma=",
                "node-filled-by-slab.dmesg|oom.node|Of its 16,384 MiB, the node held 15,156 MiB of the kernel's slab. The largest slab cache was skbuff_head_cache|slabtop",
                "v1-memsw-limit.dmesg|oom.job-limit|reached the memory and swap limit of 6,144 MiB|request more",
                "service-it-held.dmesg|oom.service|The process held 2,048 MiB. The cgroup held 8,186 MiB|",
                "sysrq-f.dmesg|oom.manual|someone ran the OOM killer by hand|sysrq-trigger",
                "frames-all-unsure.dmesg|stuck.filesystem|ext4|disk",
                "frames-ppc64le.dmesg|stuck.filesystem|ext4|disk",
                "mmap-lock.dmesg|stuck.other|another process's mmap lock|Look for that process"
            })
    void eachHasItsAnswer(String name, String kind, String summary, @Nullable String remedy) throws IOException {
        Finding finding = only(read("cases/" + name));
        assertThat(finding.kind()).isEqualTo(kind);
        assertThat(finding.summary()).contains(summary);
        if (remedy != null) assertThat(finding.remedy()).contains(remedy);
    }

    @Test
    void eachRowOfHeldJobsIsAFinding() throws IOException {
        assertThat(explain(read("cases/htcondor-q-hold.txt")).findings())
                .allSatisfy(finding -> assertThat(finding.summary()).contains("Docker job", "was held", "8,192 MiB"))
                .extracting(Finding::jobId, Finding::owner, Finding::slot)
                .containsExactly(tuple("812.0", "alice", "slot1_1"), tuple("812.1", "alice", "slot1_2"));
    }
}
