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
 * overrides the plain knob, as does a form with the prefix "STARTD.".
 *
 * @param settings keyed by upper-case name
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

    /** The forms of a knob that are set, even to an empty value, and that can apply to a slot of this node. */
    public List<String> forms(String knob) {
        // A site can rename its slots. "GPU1_START" is a form of START only if a slot prefix is "GPU".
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

    /** A shared file can name slot types that this node lacks. Per-slot and _VM forms apply only if listed in STARTD_ATTRS. */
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

    /** A message suffix that gives the origin of each form of the knob that was last set outside {@code ourFile}. */
    public String describeOriginsOutside(String ourFile, String knob) {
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
