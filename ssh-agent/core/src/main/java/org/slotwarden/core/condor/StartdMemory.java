package org.slotwarden.core.condor;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.text.Sizes;

/** The startd hands out MEMORY minus RESERVED_MEMORY, and exits if its slots need more. */
public final class StartdMemory {
    private static final long LEAST_MIB = 128;
    private static final Pattern SLOT_TYPE = Pattern.compile("SLOT_TYPE_(\\d+)");
    /** A share or a fraction scales with the total; only a bare number is fixed. */
    private static final Pattern FIXED =
            Pattern.compile("(?i)(?:^|[,\\s])[mr][a-z]*\\s*=\\s*(\\d{1,10})\\s*(?:,|$|\\s[a-z])");

    private StartdMemory() {}

    /** What the startd would hand out if it started now; null if unknown. */
    public static @Nullable Long advertisedMiB(CondorConfig config, @Nullable Long detectedBytes) {
        Long base = baseMiB(config, detectedBytes);
        return base == null ? null : base + config.extraMiB();
    }

    /** The part of the advertised memory that can always be claimed: all but safe overcommit's extra memory. */
    public static long promisedBytes(CondorConfig config, long advertisedBytes) {
        Long base = CondorConfig.number(config.text(OvercommitConfig.BASE));
        return base == null ? advertisedBytes : Math.min(advertisedBytes, base * MIB);
    }

    /** What the startd would hand out without safe overcommit if it started now; null if unknown. */
    public static @Nullable Long baseMiB(CondorConfig config, @Nullable Long detectedBytes) {
        Long memory = config.memoryMiB(detectedBytes);
        Long reserved =
                config.text(Knob.RESERVED_MEMORY).isEmpty() ? Long.valueOf(0) : config.number(Knob.RESERVED_MEMORY);
        return memory == null || reserved == null ? null : memory - reserved;
    }

    /** Why a startd could not run on this configuration, or null if it could. */
    public static @Nullable String fault(CondorConfig config, @Nullable Long detectedBytes) {
        Long advertised = baseMiB(config, detectedBytes);
        if (advertised == null)
            return "the site's MEMORY or RESERVED_MEMORY is an expression that Slotwarden cannot work out, so it cannot tell whether the startd would start; set both";
        if (advertised < LEAST_MIB)
            return "MEMORY less RESERVED_MEMORY would leave " + Sizes.count(advertised)
                    + " MiB for jobs, and the startd needs at least " + LEAST_MIB;
        long fixed = 0;
        for (Map.Entry<String, String> setting : config.values().entrySet()) {
            Matcher type = SLOT_TYPE.matcher(setting.getKey());
            Matcher memory = FIXED.matcher(setting.getValue());
            if (type.matches() && memory.find())
                fixed += Long.parseLong(memory.group(1))
                        * requireNonNullElse(CondorConfig.number(config.text("NUM_SLOTS_TYPE_" + type.group(1))), 0L);
        }
        return fixed > advertised
                ? "the SLOT_TYPE settings need " + Sizes.count(fixed) + " MiB and only " + Sizes.count(advertised)
                        + " would be left, so the startd would not start"
                : null;
    }
}
