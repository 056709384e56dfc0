package org.slotwarden.core.condor.hold;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.PolicyKnobs;
import org.slotwarden.core.condor.SlotNames;

/**
 * Checks what each slot of the running startd would do with a flagged job. condor_status evaluates the slot's expression
 * with our marker test replaced by true. There is no job ad, so only a definitely wrong answer is a fault.
 */
public final class SlotCheck {
    /** @param knob the knob's name, without a universe suffix */
    public record Fault(String slot, String knob, String what) {}

    private record Column(String attribute, HoldConfig.Wrapped wrapped) {}

    private static final String UNSET = "unset";
    private static final String FOREIGN = "foreign";
    private static final List<Column> COLUMNS = HoldConfig.WRAPPED.stream()
            .flatMap(one -> (PolicyKnobs.BY_UNIVERSE.contains(one.knob())
                            ? Stream.of("", "_VANILLA", "_VM")
                            : Stream.of(""))
                    .map(universe -> new Column(one.knob() + universe, one)))
            .toList();

    private SlotCheck() {}

    /** What to give {@code condor_status -direct HOST -snapshot -af:t}. */
    public static List<String> columns(String marker) {
        Stream<String> checks = COLUMNS.stream().map(column -> {
            String text = "unparse(" + column.attribute() + ")";
            String result = column.wrapped().flagged().isEmpty()
                    ? "undefined"
                    : "eval(replaceAll(\"." + marker + ". (is|=[?]=) ..\", " + text + ", \"true\"))";
            return "ifThenElse(%s == \"\", \"%s\", ifThenElse(regexp(\"%s\", %1$s), %s, \"%s\"))"
                    .formatted(text, UNSET, marker, result, FOREIGN);
        });
        return Stream.concat(Stream.of("MyType", "Name"), checks).toList();
    }

    /** The first fault in condor_status's output, or null. A slot's state ad, which cron jobs write, overrides its config ad. */
    public static @Nullable Fault fault(String answer) throws IOException {
        boolean anySlot = false;
        for (String line : answer.lines().toList()) {
            String[] cells = line.split("\t", -1);
            boolean config = cells[0].equals("Slot.Config");
            if (cells.length != COLUMNS.size() + 2 || !(config || cells[0].equals("Slot.State"))) continue;
            anySlot |= config;
            for (int i = 0; i < COLUMNS.size(); i++) {
                String what = cellFault(COLUMNS.get(i), cells[i + 2].strip(), config);
                if (what != null)
                    return new Fault(
                            SlotNames.CONDOR.shorten(cells[1]),
                            COLUMNS.get(i).wrapped().knob(),
                            what);
            }
        }
        if (!anySlot) throw new IOException("the startd has no slots yet");
        return null;
    }

    private static @Nullable String cellFault(Column column, String cell, boolean config) {
        String knob = column.wrapped().knob();
        // A quick or fast drain removes all retirement time, which does not prevent a hold.
        if (!config && knob.equals("MAXJOBRETIREMENTTIME")) return null;
        if (cell.equals(FOREIGN)
                || (cell.equals(UNSET) && config && column.attribute().equals(knob)))
            return column.attribute() + " lacks Slotwarden's expression";
        return cell.equals(UNSET) || column.wrapped().allows(cell)
                ? null
                : column.attribute() + " would be " + cell + " for a job that Slotwarden holds";
    }
}
