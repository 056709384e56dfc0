package org.slotwarden.app.fleet;

import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.Roster;
import org.slotwarden.protocol.wire.Wire;

/** Limits on the data accepted from one node, far above what an agent sends. Not thread-safe: use from that node's link. */
final class Bounds {
    private static final int MAX_RUNS = 20_000;
    private static final int MAX_PROCESSES = 2000;
    private static final int MAX_SUB_CGROUPS = 256;

    private long uncheckedBytes;

    /** @throws BadInputException if this summary has made the roster too large, which ends the link */
    void check(AgentMessage.Summary summary, Roster after) {
        if (summary.findings() != null) atMost(MAX_RUNS, summary.findings().size(), "findings");
        if (summary.runs() == null) return;

        atMost(MAX_RUNS, after.runs().size(), "runs");
        uncheckedBytes += Wire.line(summary.runs()).length;
        if (uncheckedBytes < Wire.MAX_MESSAGE_BYTES / 4) return;
        atMost(Wire.MAX_MESSAGE_BYTES, Wire.line(after.runs()).length, "bytes of runs");
        uncheckedBytes = 0;
    }

    static void check(NodeReport report) {
        for (SlotReport slot : report.slots()) {
            atMost(MAX_PROCESSES, slot.processes().size(), "processes in one slot");
            if (slot.subCgroups() != null)
                atMost(MAX_SUB_CGROUPS, slot.subCgroups().size(), "sub-cgroups in one slot");
        }
    }

    private static void atMost(int most, int count, String what) {
        if (count > most) throw new BadInputException("it sent more than " + Sizes.count((long) most) + " " + what);
    }
}
