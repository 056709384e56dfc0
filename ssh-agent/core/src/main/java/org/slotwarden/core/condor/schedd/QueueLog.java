package org.slotwarden.core.condor.schedd;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.util.List;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.ScheddReport;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Sizes;

/** Detects a queue log that is large, or whose disk lacks room for the second copy that compaction writes. */
public final class QueueLog {
    private QueueLog() {}

    public static List<Finding> detect(ScheddReport schedd) {
        Long log = schedd.queueLogBytes();
        long free = requireNonNullElse(schedd.spoolFreeBytes(), Long.MAX_VALUE);
        if (log == null || (log < GIB && free >= 2 * log)) return List.of();
        boolean tight = free < 2 * log;
        return List.of(FindingKind.SCHEDD_QUEUE_LOG.of(
                free < log ? Severity.CRITICAL : tight ? Severity.WARNING : Severity.ADVICE,
                "The schedd's queue log is " + Sizes.brief(log)
                        + (tight
                                ? ", and its disk has " + Sizes.brief(free)
                                        + " free. The schedd exits if it cannot write there."
                                : ". The schedd pauses while it compacts that, and reads it all when it starts."),
                (tight ? "Make room on that disk first. " : "")
                        + "Removing jobs makes the log grow until the next compaction, which comes every QUEUE_CLEAN_INTERVAL.",
                new Evidence()
                        .with("queueLogBytes", log)
                        .with("freeBytes", schedd.spoolFreeBytes())
                        .build()));
    }
}
