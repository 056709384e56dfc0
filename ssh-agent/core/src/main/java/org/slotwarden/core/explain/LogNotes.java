package org.slotwarden.core.explain;

import java.util.ArrayList;
import java.util.List;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;

/** What a log cannot tell. */
final class LogNotes {
    static final String NOTHING =
            "This log shows no OOM kill and no hung task. The kernel does not report every hang: a task that waits for NFS or FUSE often goes unlogged.";
    static final String NOT_A_LOG =
            "This shows no OOM kill and no hung task, and none of its lines is marked as the kernel's. If it is compressed, unpack it first. Otherwise get the output of dmesg or journalctl -k.";
    static final String CUT_OFF =
            "A report of the OOM killer lacks its last line, either because the log was cut there or because its victim was already exiting.";
    static final String UNSURE =
            "The kernel marked every frame of a stack as unsure, so the cause that was read from that stack is only likely.";
    static final String NOT_IN_CONDORS =
            "This text from HTCondor shows no job that was killed or held for using too much memory.";
    static final String SUPPRESSED =
            "The kernel stopped reporting hung tasks, as it does after ten, so there may have been more.";

    private LogNotes() {}

    static List<String> limitsOf(List<Finding> findings) {
        List<String> notes = new ArrayList<>();
        if (findings.stream().anyMatch(finding -> finding.slot() != null && finding.jobId() == null))
            notes.add(
                    "A log does not say which job had the slot, or what it had requested. On the node, that slot's StarterLog does.");
        if (findings.stream()
                .anyMatch(finding -> (finding.is(FindingKind.OOM_NODE) || finding.is(FindingKind.OOM_NUMA))
                        && finding.evidence().containsKey("pid")
                        && !finding.evidence().containsKey("victimCgroup")))
            notes.add(
                    "Where a report does not name the victim's cgroup, as those of kernels before 5.0 do not, it cannot be told whether that was a job.");
        if (findings.stream()
                .anyMatch(finding -> finding.is(FindingKind.OOM_NODE)
                        && "processes".equals(finding.evidence().getOrDefault("filledBy", "processes"))))
            notes.add(
                    "A log does not say how much memory HTCondor had handed out, so it cannot show whether jobs or services took more than their share.");
        if (findings.stream().anyMatch(finding -> finding.is(FindingKind.Family.STUCK)))
            notes.add(
                    "A log does not say which job a blocked task belonged to, which mount it waited for, or whether it went on later.");
        return notes;
    }
}
