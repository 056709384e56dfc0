package org.slotwarden.core.explain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.core.explain.Logs.explain;
import static org.slotwarden.core.explain.Logs.only;
import static org.slotwarden.core.explain.Logs.read;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotwarden.protocol.model.Finding;

/** In each table a tilde is a line break. */
class ExplainStackTest {
    private static String report(String frames) {
        return ("INFO: task job:41 blocked for more than 120 seconds.~Call Trace:~" + frames)
                .replace('~', '\n')
                .replaceAll("(?m)^", "[9.000001] ");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[c000000f1] [c000000f2] 0xc000000f2 (unreliable)~[c000000f3] [c000000f4] nfs_read+0x1/0x2 [nfs] (unreliable)~[c000000f3] [c000000f4] .xlog_wait+0x1/0x2 [xfs]",
                "([<0000000000a1b2c3>] __schedule+0x2a/0x8c)~([<000003ff80a1b2c3>] xlog_wait+0x1/0x2 [xfs])",
                " [<0000000000a1b2c3>] __schedule+0x2a/0x8c ~ [<000003ff80a1b2c3>] xlog_wait+0x1/0x2 [xfs] ",
                " __switch_to+0xc0/0x104 (T)~ xlog_wait+0x1/0x2 [xfs]",
                "[<80700010>] (__schedule) from [<80700020>] (xlog_wait+0x5/0xa [xfs])~[<80700020>] (xlog_wait [xfs]) from [<80700030>] (vfs_fsync+0x1/0x2)",
                " __schedule from xlog_wait+0x5/0xa [xfs]~ xlog_wait [xfs] from vfs_fsync+0x1/0x2",
                " [<ffffffff88001000>] :xfs:wait_for_log+0x9/0xd",
                " xlog_wait+0x28/0x300 fs/xfs/xfs_log_priv.h:617",
                " ? __schedule+0x1/0x2~ ? xlog_wait+0x1/0x2 [xfs]",
                " ? nfs_read+0x1/0x2 [nfs]~ xlog_wait+0x1/0x2 [xfs]"
            })
    void eachMachinesFramesAreRead(String frames) throws IOException {
        assertThat(only(report(frames)).summary()).contains("XFS");
    }

    @Test
    void aStackOfUnsureFramesIsSaidToBeSo() throws IOException {
        assertThat(explain(read("cases/frames-all-unsure.dmesg")).notes()).contains(LogNotes.UNSURE);
        assertThat(explain(read("cases/frames-ppc64le.dmesg")).notes()).doesNotContain(LogNotes.UNSURE);
    }

    @ParameterizedTest
    @CsvSource({
        "true, [<0>], # cat /proc/7744/stack",
        "true, [<0>], ''",
        "false, [<0>], ''",
        "true, [<ffffffffc0a1b2c3>], and another:",
        "false, [<ffffffffc0a1b2c3>], $ sudo cat /proc/7/task/8/stack"
    })
    void aStackAfterAReportIsAHangOfItsOwn(boolean stamped, String address, String between) throws IOException {
        String log = read("cases/stack-after-hung-task.txt")
                .replace("[<0>]", address)
                .replace("# cat /proc/7744/stack", between);
        List<Finding> findings =
                explain(stamped ? log : log.replaceAll("(?m)^\\[[\\d.]+] ", "")).findings();
        assertThat(findings)
                .extracting(finding -> finding.evidence().get("waitsFor"))
                .containsExactly("nfs", "lustre");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "call_rwsem_down_read_failed proc_pid_cmdline_read vfs_read|another process's mmap lock",
                "__access_remote_vm environ_read|another process's mmap lock",
                "rwsem_down_read_slowpath down_read_killable m_start seq_read|another process's mmap lock",
                "rwsem_down_write_slowpath down_write_killable vm_mmap_pgoff|its own process's mmap lock",
                "rwsem_down_read_slowpath do_user_addr_fault|its own process's mmap lock",
                "nfs_wait_bit_killable filemap_fault __access_remote_vm|an NFS server",
                "mem_cgroup_oom_synchronize pagefault_out_of_memory mm_fault_error|OOM killer switched off",
                "mem_cgroup_handle_over_high exit_to_user_mode_loop|throttling",
                "rwsem_down_read_slowpath walk_component|",
                "dump_header oom_kill_process mem_cgroup_oom_synchronize|"
            })
    void aPastedStackIsAHangOnlyIfItShowsOne(String functions, @Nullable String words) throws IOException {
        assertThat(explain(functions.replaceAll("(\\w+) ?", "[<0>] $1+0x1/0x2\n"))
                        .findings())
                .hasSize(words == null ? 0 : 1)
                .allSatisfy(finding -> assertThat(finding.summary()).contains(words));
    }
}
