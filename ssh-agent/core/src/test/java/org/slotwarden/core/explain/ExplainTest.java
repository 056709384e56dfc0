package org.slotwarden.core.explain;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.slotwarden.core.explain.Logs.explain;
import static org.slotwarden.core.explain.Logs.only;
import static org.slotwarden.core.explain.Logs.read;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;

class ExplainTest {
    private static final String SLOT = "/htcondor/condor_var_lib_condor_execute_slot1_7@wn001.example.org";
    private static final String HEADER = "job invoked oom-killer: gfp_mask=0x280da, order=0, oom_score_adj=800\n";
    private static final String HUNG = """
            INFO: task %s blocked for more than 122 seconds.
                  Tainted: G           OE      5.14.0-427.el9.x86_64 #1
            task:%s           state:D stack:0     pid:%s ppid:1      flags:0x00004002
            Call Trace:
             <TASK>
             __schedule+0x21b/0x550
             schedule+0x2d/0x70
             ? xfs_file_fsync+0x1/0x2 [xfs]
            %s
             do_syscall_64+0x59/0x90
             </TASK>
            """;

    private static String hung(String name, int pid, String frames) {
        return HUNG.formatted(name + ":" + pid, name, pid, frames);
    }

    private static String dmesg(int seconds, String lines) {
        return lines.replaceAll("(?m)^", "[" + seconds + ".000001] ");
    }

    private static void assertTwoKills(String log) throws IOException {
        List<Finding> findings = explain(log).findings();
        assertThat(findings)
                .extracting(Finding::kind, Finding::slot)
                .containsExactly(tuple("oom.job-limit", "slot1_4"), tuple("oom.node", "slot1_2"));
        assertThat(findings.get(0).summary()).contains("limit of 128 MiB", "128 MiB of private memory");
        assertThat(findings.get(1).summary()).contains("squid (2209) 1,777 MiB");
    }

    @ParameterizedTest
    @ValueSource(strings = {"two-kills.dmesg", "two-kills.dmesg-T", "two-kills.journal"})
    void bothKillsAreFoundInEachUsualForm(String name) throws IOException {
        assertTwoKills(read(name));
    }

    /** $1 is the kernel's time in brackets. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "> > $1 ",
                "<4>$1 ",
                "kern  :warn  : $1 ",
                "wn001: $1 ",
                "$1[ T1227] ",
                "dmesg.txt:41:$1 ",
                "[  +0.000012] ",
                "\u001B[32m$1 \u001B[0m",
                "\t$1\u00A0",
                "2026-12-24T10:02:40,123456+01:00 ",
                "[Do 24. Dez 10:02:40 2026] ",
                "4,7,160247894,-;",
                "Dec  4 10:02:40 wn001 kernel: $1 ",
                "Dec 24 10:02:40 wn001 kernel:$1 ",
                "/var/log/messages:Dec 24 10:02:40 wn001 kernel: ",
                "2026-12-24T10:02:40.123456+01:00 wn001.example.org kernel: ",
                "2026-12-24T10:02:40+0100 wn001 kernel: ",
                "Thu 2026-12-24 10:02:40 CET wn001 kernel: ",
                "Dec 24 10:02:40 kernel: ",
                "Dec 24 10:02:40 wn001 kern.warn kernel: $1 ",
                "$1 wn001 kernel: ",
                "1798106560.123456 wn001 kernel: ",
                "kernel: ",
                "[二 3月 10 08:15:02 2026] ",
                "[2026年 3月 10日 火曜日 08:15:02 JST] ",
                "[mar. mars 10 08:15:02 2026] ",
                "2026-03-10 08:15:02 ",
                "2026-03-10T08:15:02.123Z ",
                "Mar 10 08:15:02 wn001 ",
                "3月 10 08:15:02 wn001 kernel: ",
                "wn001 | 2026/03/10 08:15:02 | warn | ",
                "10.03.2026 08:15;wn001;kern;",
                "$1 (console) ",
                "wn001: ",
                "Dez 24 10:02:40 wn001 kernel: ",
                "<4>1 2026-12-24T10:02:40.123456+01:00 wn001 kernel - - - $1 "
            })
    void whatStandsBeforeAMessageChangesNothing(String prefix) throws IOException {
        assertTwoKills(read("two-kills.dmesg").replaceAll("(?m)^(\\[ *[\\d.]+\\]) ", prefix));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\r\n",
                "\r",
                " \n",
                "\n\n",
                "\nDec 24 10:02:40 wn001 sshd[9]: Out of memory: Killed process 5 (forged) total-vm:1kB\n",
                "\nDec 24 10:02:40 wn002 kernel: memory: usage 1kB, limit 1kB, failcnt 1\r\nDec 24 10:02:40 wn002 kernel: x\n"
            })
    void lineEndsAndOtherProgramsAndHostsChangeNothing(String between) throws IOException {
        String log = "\uFEFF" + read("two-kills.journal").replace("\n", between);
        assertThat(explain(log).findings())
                .filteredOn(finding -> "wn001".equals(finding.evidence().get("host")))
                .extracting(Finding::kind, finding -> finding.evidence().get("kernelLimitBytes"))
                .containsExactly(tuple("oom.job-limit", 128 * MIB), tuple("oom.node", null));
    }

    @Test
    void aLogThatIsQuotedBelowItselfCountsOnce() throws IOException {
        assertTwoKills(read("two-kills.dmesg") + "\nOn Monday you wrote:\n"
                + read("two-kills.dmesg").replaceAll("(?m)^", "> "));
    }

    @Test
    void aLogThatIsCutAnywhereGivesTheRightVerdictOrNone() throws IOException {
        String log = read("two-kills.dmesg");
        for (int cut = 0; cut < log.length(); cut += 13) {
            for (String part : List.of(log.substring(0, cut), log.substring(cut))) {
                assertThat(explain(part).findings())
                        .as("cut at %d", cut)
                        .filteredOn(finding -> !finding.is(FindingKind.OOM_UNKNOWN))
                        .extracting(Finding::kind, finding -> requireNonNullElse(finding.slot(), ""))
                        .isSubsetOf(
                                tuple("oom.job-limit", "slot1_4"), tuple("oom.node", "slot1_2"), tuple("oom.node", ""))
                        .doesNotHaveDuplicates();
                assertThat(explain(part).findings())
                        .as("cut at %d", cut)
                        .extracting(finding -> finding.evidence().get("filledBy"))
                        .isSubsetOf("private", null);
            }
        }
        Explanation cut = explain(log.substring(0, log.indexOf("Tasks state")));
        assertThat(cut.findings())
                .extracting(Finding::summary)
                .singleElement()
                .asString()
                .startsWith("The OOM killer was called for a process in slot1_4")
                .doesNotContain("was killed");
        assertThat(cut.notes()).contains(LogNotes.CUT_OFF);
    }

    @ParameterizedTest
    @CsvSource({
        "v1-kernel-memory.dmesg, kernel, A GPU driver keeps managed memory there",
        "socket-buffers.dmesg, sockets, network connections",
        "huge-pages.dmesg, huge-pages, counts huge pages"
    })
    void theLargestPartIsNamedWithItsOwnRemedy(String name, String filledBy, String remedy) throws IOException {
        Finding finding = only(read(name));
        assertThat(finding.evidence()).containsEntry("filledBy", filledBy);
        assertThat(finding.remedy()).contains(remedy).doesNotContain("file system");
    }

    /** The reports are shaped after public ones. Each limit is 1,024 MiB; a bar stands for a new line. */
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "page-tables; Memory cgroup stats for S:|anon 70000000|kernel 1000000000|pagetables 990000000",
                "shared; Memory cgroup stats for S:|anon 70000000#012file 1000000000#012shmem 1000000000#012file_dirty 0",
                "kernel; Memory cgroup stats for S:|anon 70000000|kernel_stack 1000000|slab_reclaimable 4000|slab_unreclaimable 990000000",
                "kernel; kmem: usage 1040000kB, limit 9007199254740988kB, failcnt 0|Memory cgroup stats for S: cache:0KB rss:8000KB rss_huge:0KB",
                "shared; Memory cgroup stats for S: cache:1000000KB rss:48000KB mapped_file:0KB swap:0KB inactive_anon:1000000KB active_anon:48000KB inactive_file:0KB active_file:0KB unevictable:0KB",
                "unwritten; Memory cgroup stats for S: cache:1040000KB rss:448KB shmem:28KB dirty:1030000KB writeback:0KB inactive_file:520000KB active_file:520000KB",
                "unwritten; kmem: usage 200kB, limit 9007199254740988kB, failcnt 0|Memory cgroup stats for S:|cache 1072365568|dirty 1072365568|total_rss 1150976|total_dirty 1072365568",
                "unwritten; file_dirty 1060000000|file_writeback 0",
                "cache; Memory cgroup stats for S:|anon 16760832|file 1050000000",
                "private; kmem: usage 200kB, limit 9007199254740988kB, failcnt 0|Memory cgroup stats for S:|anon 1070000000|sock 4000000000",
                "unexplained; Memory cgroup stats for S:|anon 16760832|file 0"
            })
    void eachKernelsBreakdownIsRead(String filledBy, String lines) throws IOException {
        Finding finding = only(HEADER + "Task in " + SLOT + " killed as a result of limit of " + SLOT
                + "\nmemory: usage 1048576kB, limit 1048576kB, failcnt 9\n"
                + lines.replace(" S:", " " + SLOT + ":").replace('|', '\n')
                + "\nKilled process 7 (job), UID 1000, total-vm:9kB, anon-rss:8kB, file-rss:0kB, shmem-rss:0kB");
        assertThat(finding.kind()).isEqualTo("oom.job-limit");
        assertThat(finding.evidence()).containsEntry("filledBy", filledBy);
        assertThat(finding.remedy().contains("file system")).isEqualTo(filledBy.equals("cache"));
    }

    @Test
    void withNoBreakdownASmallVictimIsNotToldToRequestMore() throws IOException {
        Finding finding = only(read("huge-pages.dmesg").replaceAll("(?m)^\\[.*\\] \\w+ \\d+\n", ""));
        assertThat(finding.remedy()).startsWith("The log does not show what filled the limit");
        assertThat(finding.ownerNote()).isNull();
    }

    @Test
    void aBoundProcessIsOneKillOnItsNumaNode() throws IOException {
        Finding finding = only(read("numa-policy.dmesg"));
        assertThat(finding.kind()).isEqualTo("oom.numa");
        assertThat(finding.summary())
                .contains("in slot1_4", "NUMA node 1 ran out", "It was confined there by a memory policy");
    }

    @Test
    void theVictimOfAnothersCpusetIsNotSaidToBeBound() throws IOException {
        assertThat(only(read("numa-policy.dmesg")
                                .replace("PID: 1227 Comm: job", "PID: 99 Comm: other")
                                .replace(
                                        "MEMORY_POLICY,nodemask=1,cpuset=/,mems_allowed=0-1",
                                        "CPUSET,nodemask=(null),cpuset=x,mems_allowed=2-3"))
                        .summary())
                .contains(
                        "NUMA nodes 2-3 ran out",
                        "The thread that asked for memory, other (99), was confined there by a cpuset");
    }

    /** An EL7 machine with two NUMA nodes of 16 GiB; -1 for one that the report leaves out. */
    @ParameterizedTest
    @CsvSource({
        "0-1, 40000, 44000, oom.node, node ran out",
        "0-1, 15000000, 44000, oom.numa, '14,648 MiB on NUMA node 0, 43 MiB on NUMA node 1'",
        "1, -1, 44000, oom.numa, NUMA node 1 ran out",
        "0-1, -1, 44000, oom.node, node ran out",
        "0-1, 15000000, 9000000, oom.unknown, 'The node had 23,438 MiB free'"
    })
    void anOldKernelsZonesShowWhetherTheWholeNodeRanOut(
            String allowed, long first, long second, String kind, String words) throws IOException {
        String zone =
                "Node %d Normal free:%dkB min:45000kB low:56000kB high:67000kB present:16777216kB managed:16500000kB\n";
        Finding finding = only(HEADER + "job cpuset=/ mems_allowed=" + allowed + "\n"
                + (first < 0 ? "" : zone.formatted(0, first)) + zone.formatted(1, second)
                + "Node 1 Normal: 9*4kB (UM) 0*8kB = 36kB\n8388608 pages RAM\nOut of memory: Kill process 7 (job) score 400 or sacrifice child\n"
                + "Killed process 7 (job) total-vm:9kB, anon-rss:8kB, file-rss:0kB");
        assertThat(finding.kind()).isEqualTo(kind);
        assertThat(finding.summary()).contains(words);
    }

    @Test
    void pagesOf64KiBAreTakenFromTheVictimsSize() throws IOException {
        assertThat(only(HEADER + "[ 9773]  1000  9773    11894     9252       6        0             0 git\n"
                                + "Out of memory: Kill process 9773 (git) score 35 or sacrifice child\nKilled process 9773 (git) total-vm:761216kB, anon-rss:589376kB, file-rss:2752kB")
                        .summary())
                .contains("git (9773) 578 MiB");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "systemd-oomd[8]: Killed S due to memory pressure for /system.slice being 51.07% > 50.00% for > 20s with reclaim activity; systemd-oomd killed processes in slot1_7, because tasks in /system.slice had waited for memory 51.07%",
                "systemd-oomd[8]: Marked S for killing due to memory used (9) / total (10) and swap used (9) / total (10) being more than 90.00%; memory and swap were more than 90.00% full",
                "earlyoom[8]: sending SIGTERM to process 12 \"py\": badness 209, VmRSS 2891 MiB|earlyoom[8]: process exited after 2.8 seconds; earlyoom killed process 12 (py)",
                "earlyoom[8]: sending SIGKILL to process 12 uid 1 \"py\": oom_score 1146, oom_score_adj 0, VmRSS 23007 MiB, cmdline \"py\"; earlyoom killed process 12 (py)",
                "oomd[8]: [../src/oomd/Log.cpp:114] 50.85 49.35 30.53 user.slice/a.scope 69 ruleset:[low swap] detectorgroup:[below 10] killer:kill_by_swap_usage v2|kernel: oomd kill: 50.85 49.35 30.53 user.slice/a.scope 69 ruleset:[low swap] detectorgroup:[below 10] killer:kill_by_swap_usage v2; oomd killed every process in /user.slice/a.scope",
                "kernel: oomd kill: 50.85 49.35 30.53 user.slice/a.scope 69 ruleset:[x] detectorgroup:[y] killer:(dry)kill_by_swap_usage v2;",
                "earlyoom[8]: sending SIGTERM to process 12 uid 1 \"py\": badness 9, VmRSS 9 MiB|earlyoom[8]: dryrun, not actually sending any signal;",
                "earlyoom[8]: sending SIGTERM to process 12 uid 1 \"py\": badness 9, VmRSS 9 MiB|earlyoom[8]: kill failed: Operation not permitted;",
                "earlyoom[8]: sending SIGTERM when mem <= 10.00% and swap <= 10.00%,;",
                "bash[8]: Killed S due to swap used (9) / total (10) being more than 90.00%;"
            })
    void aServicesKillIsToldAndItsDryRunIsNot(String lines, String words) throws IOException {
        List<Finding> findings = explain(lines.replace(" S ", " " + SLOT + " ")
                        .replace('|', '\n')
                        .replaceAll("(?m)^", "Dec 24 10:02:40 wn001 "))
                .findings();
        assertThat(findings).hasSize(words == null ? 0 : 1).allSatisfy(finding -> {
            assertThat(finding.kind()).isEqualTo("oom.userspace");
            assertThat(finding.summary()).contains(words);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "autofs, stuck.filesystem, autofs",
        "gpfs, stuck.filesystem, GPFS",
        "zfs, stuck.filesystem, ZFS",
        "gpu-driver, stuck.gpu, NVIDIA",
        "startd-on-nfs, stuck.filesystem, NFS"
    })
    void aStackGivesOneVerdictPastedOrInAReport(String name, String kind, String words) throws IOException {
        String stack = read(name + ".stack");
        for (String log : List.of(stack, dmesg(900, hung("job", 41, stack.replace("[<0>]", ""))))) {
            assertThat(only(log).kind()).isEqualTo(kind);
            assertThat(only(log).summary()).contains(words);
            assertThat(only(log).fix()).isNull();
        }
    }

    @Test
    void aReportFromEl7NamesItsTaskAndTheSilentServerOnce() throws IOException {
        String report = """
                INFO: task condor_startd:812 blocked for more than 120 seconds.
                "echo 0 > /proc/sys/kernel/hung_task_timeout_secs" disables this message.
                condor_startd   D ffff9a3c7fc1acc0     0   812    790 0x00000080
                Call Trace:
                 [<ffffffffb0b87169>] schedule+0x29/0x70
                 [<ffffffffb04c6f50>] ? wake_bit_function+0x40/0x40
                 [<ffffffffc07a1b33>] nfs_wait_on_request+0x33/0x40 [nfs]
                """;
        Finding finding = only(dmesg(
                        10,
                        "nfs: server old not responding, still trying\nnfs: server old OK\nnfs: server nfs01 not responding, still trying\n")
                + dmesg(200, report)
                + dmesg(320, report)
                + dmesg(400, "nfs: server nfs01 OK"));
        assertThat(finding.summary())
                .contains("Process 812 (condor_startd)", "an NFS server", "says that nfs01 did not respond");
    }

    @Test
    void aGpuHangComesWithThisBootsXidsAlone() throws IOException {
        Finding finding = only(dmesg(5000, "NVRM: Xid (PCI:0000:61:00): 13, of the boot before\n")
                + dmesg(100, "NVRM: Xid (PCI:0000:61:00): 79, pid=41, name=job, GPU has fallen off the bus.\n")
                + dmesg(300, hung("job", 41, " os_acquire_rwlock_write+0x35/0x40 [nvidia 62b773ea704ae182]")));
        assertThat(finding.summary()).contains("Xid (PCI:0000:61:00): 79").doesNotContain("13");
    }

    @Test
    void aReportWithoutItsTraceDoesNotTakeTheNextOne() throws IOException {
        assertThat(only(dmesg(
                                9,
                                "INFO: task job:41 blocked for more than 120 seconds.\nCPU: 1 PID: 7 Comm: x Not tainted 6.1\nCall Trace:\n nfs_readpage+0x1/0x2 [nfs]"))
                        .kind())
                .isEqualTo("stuck.other");
    }

    @Test
    void theKernelsWordOnALocksHolderIsPassedOn() throws IOException {
        assertThat(only(dmesg(
                                9,
                                hung("job", 41, " __mutex_lock+0x1/0x2")
                                        + "INFO: task job:41 is blocked on a mutex likely owned by task kworker/3:1:77.\n"
                                        + "task:kworker/3:1 state:R  running task     stack:0 pid:77 tgid:77 ppid:2 flags:0x0\nCall Trace:\n xfs_buf_lock+0x1/0x2 [xfs]"))
                        .summary())
                .contains("in __mutex_lock", "probably held by kworker/3:1 (77)");
    }

    @Test
    void aFileWithNothingSaysSo() throws IOException {
        assertThat(explain("[1.000000] Linux version 6.1\n"))
                .isEqualTo(new Explanation(List.of(), List.of(LogNotes.NOTHING)));
        for (String other : List.of(
                "",
                "Dear all,\nmy job was killed.",
                "[<0>] ep_poll+0x1/0x2\n[<0>] do_epoll_wait+0x1/0x2",
                "x".repeat(1 << 20)))
            assertThat(explain(other)).isEqualTo(new Explanation(List.of(), List.of(LogNotes.NOT_A_LOG)));
    }

    @Test
    void aStormOnManyHostsKeepsTheLastFindings() throws IOException {
        Explanation explanation = explain(IntStream.range(0, 2000)
                .mapToObj(n -> "Dec 24 10:02:40 wn" + n
                        + " kernel: Out of memory: Killed process 7 (job) total-vm:9kB, anon-rss:8kB\n")
                .collect(joining()));
        assertThat(explanation.findings())
                .hasSize(500)
                .last()
                .extracting(Explanation::place)
                .isEqualTo("Line 2000, wn1999, Dec 24 10:02:40");
        assertThat(explanation.notes().get(0)).contains("1,500 before them");
    }
}
