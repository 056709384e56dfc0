package org.slotwarden.core.condor;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The startd's policy expressions in every form that the configuration has. A form for a slot type, a slot or a universe
 * beats the plain knob, as does one with "STARTD." before it.
 *
 * @param settings by name in upper case
 */
public record PolicyKnobs(SortedMap<String, KnobSetting> settings) {
    /** What to ask {@code condor_config_val -dump} for. */
    public static final String PATTERN =
            "(START|PREEMPT|SUSPEND|VACATE|WANT_HOLD|MAXJOBRETIREMENTTIME|CLAIM_WORKLIFE|_PREFIX|NUM_SLOTS_TYPE)";

    /** The knobs that have a form for the vanilla and the vm universe. */
    public static final Set<String> BY_UNIVERSE = Set.of("PREEMPT", "SUSPEND", "WANT_VACATE", "WANT_SUSPEND");

    private static final Pattern ATTRIBUTES = Pattern.compile(".*STARTD_(ATTRS|EXPRS)");
    private static final Pattern SLOT_PREFIX =
            Pattern.compile("(STARTD\\.)?(STARTD_RESOURCE|SLOT_TYPE_\\d+_NAME)_PREFIX");

    /** The forms of a knob that are set, even if to nothing, and that a slot of this node can have. */
    public List<String> forms(String knob) {
        // A site can call its slots something else, and "GPU1_START" is a form only then.
        StringJoiner slots = new StringJoiner("|").add("SLOT");
        for (String prefix : values(SLOT_PREFIX)) slots.add(Pattern.quote(prefix));
        Pattern form = Pattern.compile("(?:STARTD\\.)?(?:SLOT_TYPE_(\\d+)_)?((?:" + slots + ")\\d+_)?(" + knob
                + (BY_UNIVERSE.contains(knob) ? "(?:_VANILLA|_VM)?)" : ")"));
        return settings.keySet().stream()
                .map(form::matcher)
                .filter(Matcher::matches)
                .filter(this::applies)
                .map(Matcher::group)
                .toList();
    }

    /** A file that many nodes share has types that this one lacks. The other two kinds count only through STARTD_ATTRS. */
    private boolean applies(Matcher form) {
        String type = form.group(1);
        if (type != null
                && !type.equals("0")
                && values(Pattern.compile("(STARTD\\.)?NUM_SLOTS_TYPE_" + type)).stream()
                        .allMatch("0"::equals)) return false;
        return (form.group(2) == null && !form.group(3).endsWith("_VM"))
                || values(ATTRIBUTES).stream()
                        .anyMatch(list -> List.of(list.split("[,\\s]+", -1)).contains(form.group(3)));
    }

    private List<String> values(Pattern name) {
        return settings.entrySet().stream()
                .filter(setting -> name.matcher(setting.getKey()).matches()
                        && !setting.getValue().value().isBlank())
                .map(setting -> setting.getValue().value().strip().toUpperCase(Locale.ROOT))
                .toList();
    }

    /** The first form of these knobs whose value passes a test, or null. */
    public @Nullable String first(Collection<String> knobs, Predicate<String> test) {
        return knobs.stream()
                .flatMap(knob -> forms(knob).stream())
                .filter(name -> test.test(setting(name).value()))
                .findFirst()
                .orElse(null);
    }

    /** For the end of a message: where each form of a knob is set that was last set outside a file of ours. */
    public String setOutside(String ourFile, String knob) {
        return forms(knob).stream()
                .filter(form -> !setting(form).value().isBlank()
                        && !setting(form).origin().contains("/" + ourFile))
                .map(form -> "; " + form + " is set at " + setting(form).origin())
                .collect(joining());
    }

    public KnobSetting setting(String form) {
        return requireNonNull(settings.get(form));
    }
}
