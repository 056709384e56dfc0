package org.slotwarden.core.condor.hold;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.core.condor.KnobFile;
import org.slotwarden.core.condor.KnobSetting;
import org.slotwarden.core.condor.PolicyKnobs;
import org.slotwarden.core.enforce.EndRequest;
import org.slotwarden.core.policy.HoldCode;

class HoldConfigTest {
    private static final PolicyKnobs PLAIN = knobs();

    /** As condor_config_val prints them. */
    private static PolicyKnobs knobs(String... lines) {
        return new PolicyKnobs(KnobSetting.parse(Stream.of(lines)
                .map(line -> line + "\n # at: /etc/condor/late, line 3\n # raw: X = 1\n")
                .collect(joining())));
    }

    @Test
    void textFromOutsideAddsNoLineMacroOrQuote() {
        String hostile = "x\"\n$(A) $ENV(B)\rinclude command : id \\";
        String plain =
                HoldConfig.render(List.of(new EndRequest("s#1.0#2", 3, "x", HoldCode.RETRY, null, null)), PLAIN, false);
        String config = HoldConfig.render(
                List.of(new EndRequest(hostile, 3, hostile, HoldCode.RETRY, null, null)), PLAIN, false);
        assertThat(config).hasLineCount((int) plain.lines().count()).doesNotContain("$(A)", "$ENV", "\\\n", "\\\"");
        assertThat(config.chars().filter(c -> c == '"').count())
                .isEqualTo(plain.chars().filter(c -> c == '"').count());
    }

    @Test
    void aSitesOwnMacrosAndFormsThatNoSlotHasAreLeftAlone() {
        PolicyKnobs site = knobs(
                "NUM_SLOTS_TYPE_1 = 1",
                "NUM_SLOTS_TYPE_4 = 0",
                "SLOT_TYPE_4_PREEMPT = true",
                "SLOT_TYPE_5_PREEMPT = true",
                "STARTD_ATTRS = X, preempt preempt_vanilla",
                "slot_type_1_preempt = false",
                "SLOT2_PREEMPT_VANILLA = false",
                "STARTD.PREEMPT = false",
                "PREEMPT_VM =",
                "SLOT_TYPE_2_NAME_PREFIX = gpu",
                "GPU3_PREEMPT = false",
                "RULE1_PREEMPT = false",
                "MEMORY_PREEMPT = false",
                "SCHEDD.PREEMPT = false");
        assertThat(site.forms("PREEMPT"))
                .containsExactly("GPU3_PREEMPT", "SLOT2_PREEMPT_VANILLA", "SLOT_TYPE_1_PREEMPT", "STARTD.PREEMPT");
        assertThat(HoldConfig.render(List.of(), site, false))
                .contains("if defined GPU3_PREEMPT\nGPU3_PREEMPT = $(SLOTWARDEN_END) || ($(GPU3_PREEMPT))\nendif\n")
                .doesNotContain("RULE1");
    }

    @Test
    void aFormThatReplacesOursIsNamedWithItsFile() {
        String ours = "PREEMPT = " + HoldConfig.marker(List.of());
        assertThat(HoldConfig.fault(
                        knobs(ours, "WANT_VACATE_VANILLA =", "WANT_HOLD_VANILLA = false", "SLOT1_PREEMPT = false"),
                        List.of()))
                .isNull();
        assertThat(HoldConfig.fault(knobs("PREEMPT = false"), List.of())).contains("does not read");
        assertThat(HoldConfig.fault(
                        knobs(ours, "NUM_SLOTS_TYPE_1 = 1", "SLOT_TYPE_1_WANT_HOLD @=end\nA ||\nPREEMPT == 1\n@end"),
                        List.of()))
                .startsWith("SLOT_TYPE_1_WANT_HOLD is set at /etc/condor/late, line 3");
    }

    @Test
    void closingCoversEveryFormOfStartUnlessThatWouldEvict() {
        assertThat(KnobFile.closing(KnobFile.render(
                        Map.of(),
                        "",
                        knobs("NUM_SLOTS_TYPE_1 = 2", "SLOT_TYPE_1_START =", "START = true", "NIGHT_START = 1"))))
                .extracting(line -> line.split(" ", 2)[0])
                .containsExactly("START", "WithinResourceLimits", "SLOT_TYPE_1_START");
        assertThat(KnobFile.evictsWhenClosed(knobs("PREEMPT = Why == \"START\"", "SUSPEND = JobStart > 0")))
                .isNull();
        assertThat(KnobFile.evictsWhenClosed(knobs("NUM_SLOTS_TYPE_2 = 1", "SLOT_TYPE_2_PREEMPT = !Start")))
                .isEqualTo("SLOT_TYPE_2_PREEMPT");
    }

    @ParameterizedTest
    @CsvSource({
        "Slot.Config, 0, undefined, ",
        "Slot.Config, 0, false, PREEMPT would be false",
        "Slot.Config, 0, unset, PREEMPT lacks",
        "Slot.Config, 1, foreign, PREEMPT_VANILLA lacks",
        "Slot.Config, 12, 86400, MAXJOBRETIREMENTTIME would be 86400",
        "Slot.State, 0, foreign, PREEMPT lacks",
        "Slot.State, 12, foreign, ",
        "Machine, 0, foreign, "
    })
    void onlyADefiniteWrongAnswerOfASlotIsAFault(String ad, int column, String cell, @Nullable String what)
            throws IOException {
        String sound = "true unset unset true undefined 9001 false unset unset false unset unset -1";
        String[] cells = sound.split(" ", -1);
        cells[column] = cell;
        SlotCheck.Fault fault =
                SlotCheck.fault(("Slot.Config slot1@h " + sound + "\n" + ad + " slot2_1@h " + String.join(" ", cells))
                        .replace(' ', '\t'));
        if (what == null) assertThat(fault).isNull();
        else assertThat(fault.slot() + " " + fault.what()).startsWith("slot2_1 " + what);
    }
}
