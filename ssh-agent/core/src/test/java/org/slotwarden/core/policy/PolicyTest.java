package org.slotwarden.core.policy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.core.sample.Job;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.wire.Wire;

class PolicyTest {
    private static Policy parse(String text) {
        return PolicyJson.parse(text.replace('\'', '"').getBytes(UTF_8), "p.json");
    }

    private static Job job(String owner, String group, int cpus) {
        return new Job("slot1_1@wn1", "1.0", null, owner, group, null, GIB, cpus);
    }

    @Test
    void whatIsShownReadsBackTheSame() throws IOException {
        Policy policy = parse(
                "{'mode':'soft','factor':1.25,'allowance':'1.5g','overrides':[{'owner':'a','group':'g','swap':'forbid'}],'automaticFixes':['adopt'],'htcondor':{'CGROUP_IGNORE_CACHE_MEMORY':true,'RESERVED_MEMORY':'2.5g','MAX_JOBS_SUBMITTED':'100,000'}}");
        assertThat(PolicyJson.parse(Wire.pretty(PolicyJson.write(policy)).getBytes(UTF_8), "shown"))
                .isEqualTo(policy);
        assertThat(parse("{}")).isEqualTo(Policy.DEFAULT);
    }

    @Test
    void aFileAsPeopleSaveItReadsLikeACleanOne() {
        Policy clean = parse("{'mode':'hard','allowance':2048,'factor':2,'requeueWhenShort':true}");
        String saved = Character.toString(0xfeff)
                + "{\r\n\"mode\": \" HARD \",\r\n\"allowance\": \"2 GiB\", \"factor\": \"2.0\", \"requeueWhenShort\": \"True\"}\r\n\r\n";
        assertThat(parse(saved)).isEqualTo(clean);
        assertThat(PolicyJson.parse(saved.getBytes(StandardCharsets.UTF_16LE), "p.json"))
                .isEqualTo(clean);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "{~'mode':'strict'}|p.json, line 2: mode is \"strict\"; expected one of observe, soft, hard",
                "{~~'factor':0.5}|p.json, line 3: factor is 0.5; expected a number from 1 to 100",
                "{'overrides':[~{'owner':'a',~'mod':'hard'}]}|p.json, line 3: unknown key \"mod\"",
                "{'overrides':[~{'mode':'hard'}]}|p.json, line 2: an override needs an \"owner\" or a \"group\"",
                "{'allowance':'1,5G'}|p.json, line 1: allowance is \"1,5G\"; expected a size",
                "{'graceSeconds':1.5}|p.json, line 1: graceSeconds is 1.5; expected a whole number",
                "{'htcondor':{~'BASE_CGROUP':'$(X)'}}|p.json, line 2: BASE_CGROUP is \"$(X)\"; expected a relative cgroup path",
                "{'htcondor':{'BASE_CGROUP':'a/../b'}}|p.json, line 1: BASE_CGROUP is",
                "{'htcondor':{'MAX_JOBS_SUBMITTED':0}}|p.json, line 1: MAX_JOBS_SUBMITTED is 0; expected a whole number from 1",
                "{'htcondor':{'START':true}}|p.json, line 1: unknown key \"START\"",
                "{'automaticFixes':['release-oom-wait']}|p.json, line 1: automaticFixes is",
                "{'format':2}|p.json, line 1: format is 2; expected 1",
                "{'mode':'hard',~'mode':'soft'}|p.json, line 2: not valid JSON: Duplicate field 'mode'",
                "{'mode':'hard'~|p.json, line 2: not valid JSON",
                "{'factor':NaN}|p.json, line 1: not valid JSON: Non-standard token 'NaN'",
                "{} {}|p.json, line 1: not valid JSON",
                "[]|p.json, line 1: expected a JSON object",
                "~|p.json, line 1: expected a JSON object"
            })
    void aBadFileIsRefusedWithItsLineAndValue(String text, String message) {
        assertThatThrownBy(() -> parse(text.replace('~', '\n')))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith(message)
                .hasMessageNotContaining("Feature");
    }

    @Test
    void theFirstMatchingOverrideShapesTheLimit() {
        Policy policy = parse(
                "{'mode':'hard','factor':1.5,'allowance':10,'allowancePerCore':100,'overrides':[{'owner':'al','factor':2},{'group':'Group_A','mode':'observe'}]}");
        assertThat(policy.termsFor(job("alice@x", "group_ab.alice@x", 4), GIB, null, 8))
                .isEqualTo(new Terms(Mode.HARD, (1536 + 10 + 400) * MIB, 0, SwapRule.COUNT));
        assertThat(policy.termsFor(job("al@x", "group_a.al@x", 1), GIB, null, 8))
                .isEqualTo(new Terms(Mode.HARD, (2048 + 110) * MIB, 0, SwapRule.COUNT));
        assertThat(policy.termsFor(job("bob@x", "group_a.prod.bob@x", 1), GIB, null, 8)
                        .mode())
                .isEqualTo(Mode.OBSERVE);
        assertThat(policy.termsFor(null, GIB, null, 8))
                .as("a job not yet named")
                .isEqualTo(new Terms(Mode.OBSERVE, (2048 + 810) * MIB, 0, SwapRule.COUNT));
    }
}
