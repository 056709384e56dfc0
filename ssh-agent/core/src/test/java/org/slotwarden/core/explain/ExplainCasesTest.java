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

    /** A database's backend, a web server's worker, a container's process, one MPI rank of a job, and a user's compiler. */
    @ParameterizedTest
    @CsvSource({
        "/system.slice/postgresql.service, postgres, 100, 200, 300",
        "/system.slice/php-fpm.service, php-fpm, 96, 0, 96",
        "/system.slice/docker-0f3a9c1d2b4e.scope, java, 3000, 0, '3,000'",
        "/htcondor/condor_var_lib_condor_execute_slot1_1@wn001, lmp_mpi, 1024, 0, '1,024'",
        "/user.slice/user-1000.slice, cc1plus, 700, 0, 700"
    })
    void aProcessIsNotGivenItsCgroupsFigure(String cgroup, String name, long anonMiB, long sharedMiB, String held)
            throws IOException {
        String log = read("cases/service-it-held.dmesg")
                .replace("/system.slice/squid.service", cgroup)
                .replace("squid", name)
                .replace("anon-rss:2097152kB", "anon-rss:" + anonMiB * 1024 + "kB")
                .replace("shmem-rss:0kB", "shmem-rss:" + sharedMiB * 1024 + "kB");
        assertThat(only(log).summary()).contains("The process held " + held + " MiB. The cgroup held 8,186 MiB");
    }

    @Test
    void eachRowOfHeldJobsIsAFinding() throws IOException {
        assertThat(explain(read("cases/htcondor-q-hold.txt")).findings())
                .allSatisfy(finding -> assertThat(finding.summary()).contains("Docker job", "was held", "8,192 MiB"))
                .extracting(Finding::jobId, Finding::owner, Finding::slot)
                .containsExactly(tuple("812.0", "alice", "slot1_1"), tuple("812.1", "alice", "slot1_2"));
    }
}
