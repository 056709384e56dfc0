package org.slotwarden.core.condor.schedd;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.ScheddReport;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Sizes;

/** Detects a large or fast-rising number of held jobs. */
public final class HeldFlood {
    private HeldFlood() {}

    public static List<Finding> detect(NodeView view, ScheddReport schedd) {
        Long held = schedd.heldJobs();
        long growth = requireNonNullElse(schedd.heldGrowthJobs(), 0L);
        long from = view.policy().heldFloodJobs();
        if (held == null || (held < from && growth < Math.max(1, from / 4))) return List.of();
        Long cap = view.config().number(Knob.MAX_JOBS_SUBMITTED);
        boolean blocking = cap != null && requireNonNullElse(schedd.totalJobs(), held) >= cap;
        return List.of(FindingKind.SCHEDD_HELD_FLOOD.of(
                blocking || held >= 10 * from ? Severity.CRITICAL : Severity.WARNING,
                "The schedd has " + Sizes.count(held) + " held jobs"
                        + (growth > 0 ? ", at least " + Sizes.count(growth) + " of them from the last 15 minutes" : "")
                        + ". Each costs it memory, and so does every query that forks it."
                        + (blocking ? " The queue has reached MAX_JOBS_SUBMITTED, so nobody can submit." : ""),
                "Group them by owner and reason, stop the inflow, and release or remove them in batches.",
                new Evidence()
                        .with("heldJobs", held)
                        .with("heldGrowthJobs", schedd.heldGrowthJobs())
                        .with("totalJobs", schedd.totalJobs())
                        .with("scheddBytes", schedd.residentBytes())
                        .with("queueLogBytes", schedd.queueLogBytes())
                        .with("workers", schedd.workers())
                        .build()));
    }
}
