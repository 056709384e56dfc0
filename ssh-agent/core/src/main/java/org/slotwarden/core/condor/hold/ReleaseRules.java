package org.slotwarden.core.condor.hold;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.slotwarden.core.policy.HoldCode;

/**
 * Finds the hold code that a job's or a schedd's expressions wait for. Inspects their text, because most also wait for time
 * to pass and cannot usefully be evaluated now. When in doubt, picks code 34, which HTCondor alone would give.
 */
public final class ReleaseRules {
    private static final Pattern CODE = Pattern.compile("(?i)(Hold|Vacate)ReasonCode\\b");
    private static final Pattern SUBCODE = Pattern.compile("(?i)(Hold|Vacate)ReasonSubCode\\b");
    /** HTCondor counts holds by the code's name, and some rules test that name. */
    private static final Pattern BY_NAME = Pattern.compile("(?i)JobOutOfResources");

    private static final Pattern REASON = Pattern.compile("(?i)(Hold|Vacate)Reason\\b");
    private static final Pattern HTCONDORS_WORDS = Pattern.compile("(?i)\"[^\"]*(memory|gone over|megabytes|cgroup)");
    /** Matches rules that treat a job worse after the startd's hold (code 21) than after HTCondor's own (code 34). */
    private static final Pattern AGAINST_21 = Pattern.compile(
            "(?is)ReasonCode\\s*(=?!=|isnt)\\s*21\\b|^PeriodicRemove .*ReasonCode\\s*(==|=\\?=|is)\\s*21\\b");

    private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*");

    private ReleaseRules() {}

    /**
     * @param expressions such as PeriodicRelease, RequestMemory and the expressions they refer to; each may start with its name
     * @param transforms the bodies of a job's TransformOnEvict, in which retry_request_memory ends up
     * @param constants keyed by lower-case name, for a rule that keeps its codes in another attribute
     */
    public static HoldCode awaited(List<String> expressions, List<String> transforms, Map<String, String> constants) {
        boolean retries = false;
        for (String rule : expressions) {
            String text = withConstants(rule, constants);
            if (needsHtcondorsHold(text)
                    || (AGAINST_21.matcher(rule).find()
                            && !SUBCODE.matcher(rule).find())) return HoldCode.OUT_OF_MEMORY;
            retries |= tests(text, SUBCODE, 102);
        }
        for (String body : transforms) {
            // The transforms that condor_submit writes also accept the startd's code 21, and test the subcode.
            if (needsHtcondorsHold(body)
                    && !(tests(body, CODE, 21) && SUBCODE.matcher(body).find())) return HoldCode.OUT_OF_MEMORY;
            retries |= tests(body, SUBCODE, 102);
        }
        return retries ? HoldCode.RETRY : HoldCode.OWN;
    }

    private static String withConstants(String rule, Map<String, String> constants) {
        if (!CODE.matcher(rule).find() && !SUBCODE.matcher(rule).find()) return rule;
        // Skip the code and subcode attributes: their values describe the last hold, not the rule.
        return rule
                + NAME.matcher(rule)
                        .results()
                        .map(name -> name.group().toLowerCase(Locale.ROOT))
                        .filter(name -> !CODE.matcher(name).find()
                                && !SUBCODE.matcher(name).find())
                        .distinct()
                        .map(name -> " " + constants.getOrDefault(name, ""))
                        .collect(joining());
    }

    private static boolean needsHtcondorsHold(String text) {
        return tests(text, CODE, 34)
                || BY_NAME.matcher(text).find()
                || (REASON.matcher(text).find() && HTCONDORS_WORDS.matcher(text).find());
    }

    private static boolean tests(String text, Pattern attribute, int value) {
        return attribute.matcher(text).find()
                && Pattern.compile("(?<![\\w.])" + value + "(?!\\w)")
                        .matcher(text)
                        .find();
    }
}
