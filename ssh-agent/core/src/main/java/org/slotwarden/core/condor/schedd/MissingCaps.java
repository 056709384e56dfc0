package org.slotwarden.core.condor.schedd;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.ScheddReport;
import org.slotwarden.protocol.text.Sizes;

/** Detects a schedd with no limit on the size of its queue. */
public final class MissingCaps {
    public static final String COUNTS_HELD =
            "MAX_JOBS_SUBMITTED counts held jobs too, so a flood that reaches it blocks every user.";
    /** A generous estimate of the schedd's memory per job. The queue should fit in a quarter of the node's memory. */
    private static final long BYTES_PER_JOB = 20 << 10;

    private static final long STEP = 10_000;

    private MissingCaps() {}

    public static List<Finding> detect(NodeView view, ScheddReport schedd) {
        Long cap = view.config().number(Knob.MAX_JOBS_SUBMITTED);
        Long total = view.sample().memory().totalBytes();
        if (total == null
                || !view.config().known()
                || !(view.config().text(Knob.MAX_JOBS_SUBMITTED).isEmpty()
                        || Objects.equals(cap, (long) Integer.MAX_VALUE))) return List.of();
        long jobs = (Math.max(total / 4 / BYTES_PER_JOB, 2 * requireNonNullElse(schedd.totalJobs(), 0L)) + STEP - 1)
                / STEP
                * STEP;
        long perOwner =
                Math.min(jobs / 2, requireNonNullElse(view.config().number(Knob.MAX_JOBS_PER_OWNER), Long.MAX_VALUE));
        return List.of(FindingKind.SCHEDD_NO_CAPS
                .of(
                        "Nothing bounds the size of this schedd's queue.",
                        "Set MAX_JOBS_SUBMITTED to about " + Sizes.count(jobs) + ". " + COUNTS_HELD
                                + " So keep MAX_JOBS_PER_OWNER well below it, and consider REMOVE_HELD_AFTER_HOURS.")
                .withFix(new Fix(
                        Fix.SET_KNOBS,
                        "Set the caps",
                        null,
                        new TreeMap<>(Map.of(
                                Knob.MAX_JOBS_SUBMITTED.name(),
                                "" + jobs,
                                Knob.MAX_JOBS_PER_OWNER.name(),
                                "" + perOwner)))));
    }
}
