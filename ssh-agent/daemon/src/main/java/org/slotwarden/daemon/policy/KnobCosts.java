package org.slotwarden.daemon.policy;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.schedd.MissingCaps;
import org.slotwarden.protocol.model.ScheddReport;
import org.slotwarden.protocol.text.Sizes;

/** What an operator should know before a schedd's knob is set. */
public final class KnobCosts {
    private KnobCosts() {}

    public static Optional<String> of(Knob knob, String value, @Nullable ScheddReport schedd) {
        if (knob == Knob.MAX_JOBS_SUBMITTED) {
            boolean full = schedd != null && schedd.totalJobs() != null && schedd.totalJobs() >= Long.parseLong(value);
            return Optional.of(MissingCaps.COUNTS_HELD
                    + (full ? " The queue is past this value already, so nobody could submit." : ""));
        }
        return knob == Knob.REMOVE_HELD_AFTER_HOURS
                ? Optional.of("Every job that has been held that long is removed, for good and in one pass"
                        + (schedd == null ? "" : "; " + Sizes.count(schedd.heldJobs()) + " are held now")
                        + ". Clear a flood in batches first.")
                : Optional.empty();
    }
}
