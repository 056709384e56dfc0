package org.slotwarden.core.reserve;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Map;
import java.util.regex.Pattern;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.text.Sizes;

/**
 * A service that once took far more memory than usual, and has since released that memory.
 *
 * @param usualBytes the size that the service stayed within for three quarters of the time
 * @param seenMillis how long the service has been observed running
 */
public record ServiceSpike(String unit, long usualBytes, long peakBytes, long seenMillis) {
    public static final String MEMORY_MAX = "MemoryMax";
    private static final long STEP_BYTES = 128 * MIB;
    /** Excludes HTCondor's unit, in which jobs run, and sshd and Slotwarden, which are needed to undo a cap. */
    private static final Pattern CAPPABLE =
            Pattern.compile("(?!.*(condor|ssh|slotwarden))\\w[\\w:@.\\\\-]{0,200}\\.service");

    public static boolean mayBeCapped(String unit) {
        return CAPPABLE.matcher(unit).matches();
    }

    /** Twice the usual size, and at least half a GiB above the usual size. */
    public long capBytes() {
        return (Math.max(2 * usualBytes, usualBytes + 512 * MIB) + STEP_BYTES - 1) / STEP_BYTES * STEP_BYTES;
    }

    public Fix fix() {
        return new Fix(
                FindingKind.ACTION_CAP_SERVICE.action(),
                "Cap " + unit + " at " + Sizes.brief(capBytes()),
                unit,
                Map.of(MEMORY_MAX, capBytes() / MIB + "M"));
    }
}
