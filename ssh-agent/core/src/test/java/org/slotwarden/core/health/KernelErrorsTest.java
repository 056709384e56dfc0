package org.slotwarden.core.health;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.core.oom.KernelRecord;
import org.slotwarden.protocol.model.Finding;

class KernelErrorsTest {
    private static List<Finding> findings(String line, long laterMillis) {
        KernelErrors errors = new KernelErrors();
        errors.accept(new KernelRecord(1, 1000, line));
        return errors.findings(
                1000 + laterMillis, Map.of("sda1", "/var", "sda", "/", "dm-2", "/scratch", "loop3", "/image")::get);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            EXT4-fs error (device sda1): ext4_find_entry:1455: inode #2: comm ls: reading directory lblock 0 | node.disk-errors CRITICAL
            Aborting journal on device dm-2-8. | node.disk-errors CRITICAL
            XFS (dm-2): metadata I/O error in "xfs_imap_to_bp" at daddr 0x1a0 len 32 error 5 | node.disk-errors CRITICAL
            XFS (dm-2): Corruption of in-memory data detected.  Shutting down filesystem | node.disk-errors CRITICAL
            BTRFS error (device sda1 state EA): bdev /dev/sda1 errs: wr 1, rd 0 | node.disk-errors CRITICAL
            blk_update_request: critical medium error, dev sda, sector 1234 op 0x0:(READ) flags 0x0 | node.disk-errors CRITICAL
            I/O error, dev sdq, sector 0 op 0x0:(READ) flags 0x0 phys_seg 1 | node.disk-errors ADVICE
            Memory failure: 0x3b2a1: recovery action for dirty LRU page: Recovered | node.memory-errors CRITICAL
            MCE: Killing python:4321 due to hardware memory corruption fault at 7f00aa | node.memory-errors CRITICAL
            EDAC MC1: 1 UE memory read error on CPU_SrcID#0_MC#1_Chan#0_DIMM#0 | node.memory-errors CRITICAL
            EDAC MC0: 3 CE memory scrubbing error on DIMM_A1 | node.memory-errors ADVICE
            critical target error, dev sda, sector 2048 op 0x3:(DISCARD) flags 0x0 |
            EXT4-fs error (device loop3): ext4_lookup:1700: inode #12: comm job: deleted inode referenced |
            EXT4-fs error (device dm-9): a volume of one job |
            I/O error, dev sr0, sector 0 op 0x0:(READ) |
            XFS (dm-2): Ending clean mount |
            EDAC MC0: Giving out device to module skx_edac |
            job[12]: segfault at 0 EXT4-fs error (device sda1): forged |
            """)
    void aLineIsAnErrorOfTheNodeOrIsNot(String line, String expected) {
        assertThat(findings(line, 0))
                .extracting(finding -> finding.kind() + " " + finding.severity())
                .containsExactlyElementsOf(Stream.ofNullable(expected).toList());
        assertThat(findings(line, 3_601_000)).isEmpty();
    }

    @Test
    void aProcessCannotPutAnotherPidInItsName() {
        assertThat(MemoryErrorKill.parse(new KernelRecord(
                        1,
                        1,
                        "Memory failure: 0x1f: Sending SIGBUS to a:7 due to:42 due to hardware memory corruption")))
                .isEqualTo(new MemoryErrorKill("a:7 due to", 42));
    }
}
