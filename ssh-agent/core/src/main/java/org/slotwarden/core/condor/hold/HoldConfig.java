package org.slotwarden.core.condor.hold;

import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.JobMatch;
import org.slotwarden.core.condor.KnobSetting;
import org.slotwarden.core.condor.PolicyKnobs;
import org.slotwarden.core.enforce.EndRequest;
import org.slotwarden.core.policy.HoldCode;

/**
 * The HTCondor configuration that ends flagged jobs and leaves the site's own policy in force for all others. Only
 * root can write this configuration, whereas any user can set machine ad attributes.
 */
public final class HoldConfig {
    /**
     * A knob that we wrap.
     *
     * @param flagged the knob's value for a job that is being held; empty if the value depends on the job
     * @param expression the wrapper, with %s for the site's own expression
     */
    record Wrapped(String knob, String standard, String flagged, String expression) {
        /** The value was evaluated without a job, so only a boolean or integer other than the expected value is rejected. */
        boolean allows(String value) {
            return flagged.isEmpty() || value.equals(flagged) || !value.matches("true|false|-?\\d+");
        }
    }

    /** A retirement time of -1 is the only one that a peaceful shutdown or restart respects. */
    static final List<Wrapped> WRAPPED = List.of(
            new Wrapped("PREEMPT", "false", "true", "$(SLOTWARDEN_END) || (%s)"),
            new Wrapped("WANT_HOLD", "false", "true", "ifThenElse($(SLOTWARDEN_END), $(SLOTWARDEN_TELL), %s)"),
            new Wrapped(
                    "WANT_HOLD_REASON", "undefined", "", "ifThenElse($(SLOTWARDEN_TELL), $(SLOTWARDEN_REASON), %s)"),
            new Wrapped(
                    "WANT_HOLD_SUBCODE",
                    "undefined",
                    HoldCode.OWN.label(),
                    "ifThenElse($(SLOTWARDEN_TELL), $(SLOTWARDEN_SUBCODE), %s)"),
            new Wrapped("WANT_VACATE", "true", "false", "ifThenElse($(SLOTWARDEN_HOLD), false, %s)"),
            new Wrapped("WANT_SUSPEND", "false", "false", "ifThenElse($(SLOTWARDEN_END), false, %s)"),
            new Wrapped("MAXJOBRETIREMENTTIME", "0", "-1", "ifThenElse($(SLOTWARDEN_END), -1, %s)"));

    private static final List<String> KNOBS =
            WRAPPED.stream().map(Wrapped::knob).toList();
    private static final int MAX_REASON_CHARS = 400;

    private HoldConfig() {}

    /** A token that appears in every wrapped knob when exactly these flags are in force. */
    public static String marker(List<EndRequest> flags) {
        return "slotwarden-" + Integer.toHexString(flags.toString().hashCode());
    }

    /**
     * @param site lists the site's other forms of each knob, which are wrapped too
     * @param evictsWithReason whether a requeue can be asked for as a hold with a negative subcode, which carries a reason
     */
    public static String render(List<EndRequest> flags, PolicyKnobs site, boolean evictsWithReason) {
        StringJoiner holds = new StringJoiner(" || ", "(", ")").add("\"" + marker(flags) + "\" =?= \"\"");
        StringJoiner ends = new StringJoiner(" || ", "(", ")").add("$(SLOTWARDEN_HOLD)");
        StringJoiner retries = new StringJoiner(" || ").add("false");
        String reasons = "undefined";
        for (EndRequest flag : flags) {
            (flag.holdReason() == null ? ends : holds).add(test(flag));
            if (flag.code() == HoldCode.RETRY) retries.add(test(flag));
            String reason = flag.holdReason() != null ? flag.holdReason() : flag.requeueReason();
            if (reason != null) reasons = "ifThenElse(" + test(flag) + ", " + quote(reason) + ", " + reasons + ")";
        }
        StringBuilder text = new StringBuilder("""
                # Written by slotwarden-agent, and replaced whenever it ends a job.
                SLOTWARDEN_HOLD = %s
                SLOTWARDEN_END = %s
                SLOTWARDEN_REASON = %s
                SLOTWARDEN_SUBCODE = ifThenElse(%s, %s, ifThenElse($(SLOTWARDEN_HOLD), %s, -%<s))
SLOTWARDEN_TELL = $(SLOTWARDEN_%s)
""".formatted(
                        holds,
                        ends,
                        reasons,
                        retries,
                        HoldCode.RETRY.label(),
                        HoldCode.OWN.label(),
                        evictsWithReason ? "END" : "HOLD"));
        // If a site's form of KILL overrides this line, the job is killed when its vacate time is up.
        for (EndRequest flag : flags)
            if (flag.hardKill() != null) text.append("KILL = " + test(flag) + " || ($(KILL:false))\n");
        for (Wrapped one : WRAPPED) {
            text.append(line(one.knob(), one, ":" + one.standard()));
            // "if defined" stops our wrapper from keeping a form alive after the site removes the form.
            for (String form : site.forms(one.knob()))
                if (!form.equals(one.knob()))
                    text.append("if defined " + form + "\n" + line(form, one, "") + "endif\n");
        }
        return text.toString();
    }

    private static String line(String name, Wrapped wrapped, String standard) {
        return name + " = " + wrapped.expression().formatted("$(" + name + standard + ")") + "\n";
    }

    /** Why the configuration files would not give the startd these flags, or null. */
    public static @Nullable String fault(PolicyKnobs files, List<EndRequest> flags) {
        String marker = marker(flags);
        if (files.first(KNOBS, value -> value.contains(marker)) == null)
            return "HTCondor does not read Slotwarden's expressions";
        String form = files.first(KNOBS, value -> !value.isBlank() && !value.contains(marker));
        return form == null
                ? null
                : form + " is set at " + files.setting(form).origin() + ", in the place of Slotwarden's expression";
    }

    /** For a dry run only: our expressions as if a job were being held, plus a knob with the evaluated value of each form. */
    public static String trial(PolicyKnobs site) {
        StringBuilder text = new StringBuilder(render(List.of(), site, false))
                .append("SLOTWARDEN_HOLD = (\"" + marker(List.of()) + "\" =!= \"\")\n");
        for (Wrapped one : WRAPPED)
            Stream.concat(Stream.of(one.knob()), site.forms(one.knob()).stream())
                    .distinct()
                    .forEach(form -> text.append(evalKnob(form) + " = $EVAL(" + form + ")\n"));
        return text.toString();
    }

    private static String evalKnob(String form) {
        return "SLOTWARDEN_VALUE_" + form.replace('.', '_');
    }

    /** Why a configuration that includes {@link #trial} would fail to hold a job, or null. */
    public static @Nullable String trialFault(PolicyKnobs files) {
        String fault = fault(files, List.of());
        for (Wrapped one : WRAPPED)
            for (String form : files.forms(one.knob())) {
                KnobSetting result = files.settings().get(evalKnob(form));
                if (fault == null
                        && result != null
                        && !one.allows(result.value().strip()))
                    fault = form + " is set at " + files.setting(form).origin() + ", and would be "
                            + result.value().strip() + " for a job that Slotwarden holds";
            }
        return fault;
    }

    /** Without JobStart, a flag would hit the job's next run too. */
    private static String test(EndRequest flag) {
        return "(MY.JobStart =?= " + flag.startSeconds() + " && " + JobMatch.of("MY.GlobalJobId", flag.globalJobId())
                + ")";
    }

    /** A quote would end the string, a backslash or newline the line, and a dollar sign would start a macro. */
    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        text.codePoints().limit(MAX_REASON_CHARS).forEach(point -> {
            switch (point) {
                case '"' -> quoted.append('\'');
                case '\\' -> quoted.append('/');
                case '$' -> quoted.append("$(DOLLAR)");
                default -> quoted.appendCodePoint(Character.isISOControl(point) ? ' ' : point);
            }
        });
        return quoted.append('"').toString();
    }
}
