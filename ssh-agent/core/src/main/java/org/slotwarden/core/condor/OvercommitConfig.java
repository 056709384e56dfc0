package org.slotwarden.core.condor;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.overcommit.AdmissionGate;
import org.slotwarden.core.overcommit.Allowance;
import org.slotwarden.protocol.wire.Wire;

/**
 * The HTCondor configuration for safe overcommit. The startd is given more memory than the node has, and START keeps the
 * claims within the agent's {@link Allowance}. A cron job delivers the allowance, because a reconfig is costly.
 *
 * @param baseMiB what the node hands out without safe overcommit; claims up to this total are always allowed
 * @param extraMiB what is added to the startd's memory at its next start
 * @param listens whether START uses the agent's allowance; if not, claims stay within the base
 * @param stockMiB what the startd hands out, if it has not restarted since safe overcommit was enabled; otherwise zero
 */
public record OvercommitConfig(long baseMiB, long extraMiB, boolean listens, long stockMiB) {
    public static final String FILE = "admission";
    public static final String SITE_MEMORY = "$(MEMORY:$(DETECTED_MEMORY))";
    static final String BASE = "SLOTWARDEN_BASE_MEMORY";
    static final String EXTRA = "SLOTWARDEN_EXTRA_MEMORY";
    static final String WORKLIFE = "CLAIM_WORKLIFE";
    /** The cron job puts this attribute in every slot's ad, with a TotalMemory that excludes the extra memory. */
    static final String REUSES = "SlotwardenReusesClaims";

    private static final String STOCK = "SLOTWARDEN_STOCK_MEMORY";
    private static final String MARKER = "\"slotwarden admits\"";
    private static final String ADMITS = "(" + MARKER + " =?= \"\" || $(SLOTWARDEN_ADMITS))";
    private static final String LISTENING = "SLOTWARDEN_ALLOWED = ";
    /** True in a job ad that requests all the slot's memory. At claim time the request is a number, and is capped at the base. */
    private static final String TAKES_ALL =
            "regexp(\"^(TARGET[.])?(TotalSlot)?Memory$\", unparse(RequestMemory), \"i\")";

    /** Parses the settings back from our knob file; null if the file has none. */
    public static @Nullable OvercommitConfig in(String knobFile) {
        CondorConfig lines = CondorConfig.parse(knobFile);
        Long base = CondorConfig.number(lines.text(BASE));
        return base == null
                ? null
                : new OvercommitConfig(
                        base,
                        requireNonNullElse(CondorConfig.number(lines.text(EXTRA)), 0L),
                        knobFile.contains(LISTENING),
                        requireNonNullElse(CondorConfig.number(lines.text(STOCK)), 0L));
    }

    public static long extraMiB(long baseMiB, double ratio) {
        return Math.round(baseMiB * (ratio - 1));
    }

    /** Null while the startd has not restarted since safe overcommit was enabled, and so cannot have admitted an extra job. */
    public @Nullable AdmissionGate gate() {
        return stockMiB > 0 ? null : new AdmissionGate(baseMiB * MIB, listens);
    }

    /** The line for the cron job. The timestamp keeps the file changing; otherwise the cron job assumes the agent is down. */
    public static String line(Allowance allowance, long atMillis) {
        return allowance.requeueBytes() / MIB + " " + allowance.parkingBytes() / MIB + " "
                + allowance.otherBytes() / MIB + " " + allowance.reusesClaims() + " " + atMillis + "\n";
    }

    /** Uninstalling keeps the lines up to and including CLAIM_WORKLIFE, without which a reused claim would bypass START. */
    public String render(PolicyKnobs site) {
        StringBuilder text = new StringBuilder(BASE + " = " + baseMiB + "\n")
                .append("""
SLOTWARDEN_ROUNDING = $(MODIFY_REQUEST_EXPR_REQUESTMEMORY)
MODIFY_REQUEST_EXPR_REQUESTMEMORY = ifThenElse(RequestMemory =?= TARGET.Memory && RequestMemory > $(%1$s), max({1, $(%1$s) - TARGET.TotalSlotMemory + TARGET.Memory}), $(MODIFY_REQUEST_EXPR_REQUESTMEMORY:RequestMemory))
SLOTWARDEN_TAKES_ALL = (MY.Memory > $(%1$s) && %2$s =?= true)
SLOTWARDEN_HELD = (MY.TotalSlotMemory - MY.Memory)
SLOTWARDEN_REQUEST = ifThenElse(isInteger($(SLOTWARDEN_ROUNDING)), $(SLOTWARDEN_ROUNDING), TARGET.RequestMemory ?: 0)
SLOTWARDEN_FITS = $(SLOTWARDEN_HELD) + $(SLOTWARDEN_REQUEST) <= $(%1$s)
SLOTWARDEN_FITS_EXTRA = $(SLOTWARDEN_REQUEST) <= $(%1$s) && $(SLOTWARDEN_HELD) + $(SLOTWARDEN_REQUEST) <= $(SLOTWARDEN_ALLOWED:0)
SLOTWARDEN_ADMITS = MY.PartitionableSlot =!= true || $(SLOTWARDEN_FITS) || ifThenElse($(SLOTWARDEN_TAKES_ALL), $(SLOTWARDEN_HELD) < $(%1$s), $(SLOTWARDEN_FITS_EXTRA))
START = ($(START:true)) && %3$s
""".formatted(BASE, ToleranceRules.inJob(TAKES_ALL), ADMITS));
        for (String form : site.forms(KnobFile.START))
            if (!form.equals(KnobFile.START))
                text.append("if defined %1$s\n%1$s = ($(%1$s)) && %2$s\nendif\n".formatted(form, ADMITS));
        text.append("""
%1$s = ifThenElse(%2$s =?= "" || $(SLOTWARDEN_REUSES:false), $(%1$s:1200), 0)
SLOTWARDEN_REUSES = MY.%3$s =?= true
STARTD_CRON_JOBLIST = $(STARTD_CRON_JOBLIST) SLOTWARDEN_GATE
STARTD_CRON_SLOTWARDEN_GATE_EXECUTABLE = /usr/libexec/slotwarden/admission
STARTD_CRON_SLOTWARDEN_GATE_ARGS = %4$s/%5$s %6$s/%7$s
STARTD_CRON_SLOTWARDEN_GATE_MODE = WaitForExit
STARTD_CRON_SLOTWARDEN_GATE_PERIOD = 5
""".formatted(
                WORKLIFE, MARKER, REUSES, Wire.RUN_DIRECTORY, FILE, DropIn.CONFIG_DIRECTORY, DropIn.KNOBS_FILE));
        if (listens)
            text.append(
                    LISTENING + "(ifThenElse(" + ToleranceRules.parks() + ", ifThenElse(" + ToleranceRules.requeues()
                            + ", MY.SlotwardenAllowedMiB, MY.SlotwardenAllowedParkingMiB), MY.SlotwardenAllowedOtherMiB) ?: 0)\n");
        if (stockMiB > 0) text.append(STOCK + " = " + stockMiB + "\n");
        if (extraMiB > 0)
            text.append(EXTRA + " = " + extraMiB + "\nMEMORY = (" + SITE_MEMORY + ") + " + extraMiB + "\n");
        return text.toString();
    }

    /** A form of START or of CLAIM_WORKLIFE that would let jobs in unchecked, or null. */
    public static @Nullable String unchecked(PolicyKnobs files) {
        return files.first(
                List.of(KnobFile.START, WORKLIFE),
                value -> !value.isBlank()
                        && !value.strip().equals("0")
                        && !value.contains(MARKER)
                        && !value.contains(KnobFile.CLOSED_MARKER));
    }

    /** An expanded MEMORY, without what {@link #render} added. */
    static String withoutExtra(String memory, String extraMiB) {
        String end = ") + " + extraMiB;
        return memory.startsWith("(") && memory.endsWith(end)
                ? memory.substring(1, memory.length() - end.length())
                : memory;
    }
}
