package org.slotwarden.core.policy;

import io.soabase.recordbuilder.core.RecordBuilder;

/** What one run is allowed. */
@RecordBuilder
public record Terms(Mode mode, long limitBytes, int graceSeconds, SwapRule swap) implements TermsBuilder.With {
    public boolean countsSwap() {
        return swap != SwapRule.IGNORE;
    }

    /** Whether the run is held as soon as it is over. */
    public boolean holdsAtOnce() {
        return mode == Mode.HARD && graceSeconds == 0;
    }

    /** Terms that are no stricter than this or {@code other} in any respect. */
    public Terms laxest(Terms other) {
        return new Terms(
                mode.compareTo(other.mode) <= 0 ? mode : other.mode,
                Math.max(limitBytes, other.limitBytes),
                Math.max(graceSeconds, other.graceSeconds),
                swap.compareTo(other.swap) <= 0 ? swap : other.swap);
    }
}
