package org.slotwarden.core.condor.schedd;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.util.List;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.ScheddReport;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Sizes;

/** Detects forked query workers that use, or could use, too much memory. Each can grow as large as the schedd. */
public final class QueryWorkers {
    private static final long DEFAULT_WORKERS = 8;

    private QueryWorkers() {}

    public static List<Finding> detect(NodeView view, ScheddReport schedd) {
        Long resident = schedd.residentBytes();
        Long available = view.sample().memory().availableBytes();
        if (resident == null || resident == 0 || available == null) return List.of();
        long theirs = requireNonNullElse(schedd.workersPrivateBytes(), 0L);
        long allowed = requireNonNullElse(view.config().number(Knob.SCHEDD_QUERY_WORKERS), DEFAULT_WORKERS);
        long room = available + theirs;
        boolean eating = theirs >= GIB && theirs > available;
        if (!eating && (resident < GIB / 2 || allowed * resident <= room)) return List.of();
        long fitting = Math.max(1, room / 2 / resident);
        return List.of(FindingKind.SCHEDD_QUERY_WORKERS
                .of(
                        eating ? Severity.WARNING : Severity.ADVICE,
                        (eating
                                        ? schedd.workers() + " query workers hold " + Sizes.brief(theirs)
                                                + " of their own, and the node has " + Sizes.brief(available)
                                                + " left. "
                                        : "")
                                + "The schedd uses " + Sizes.brief(resident) + " and may fork " + allowed
                                + " workers, each of which can grow as large.",
                        "Shrink the queue"
                                + (fitting < allowed ? ", and lower SCHEDD_QUERY_WORKERS to " + fitting + "." : "."),
                        new Evidence()
                                .with("workers", schedd.workers())
                                .with("workersPrivateBytes", schedd.workersPrivateBytes())
                                .with("scheddBytes", resident)
                                .with("availableBytes", available)
                                .build())
                .withFix(fitting < allowed ? Knob.SCHEDD_QUERY_WORKERS.fix("Lower it to " + fitting, fitting) : null));
    }
}
