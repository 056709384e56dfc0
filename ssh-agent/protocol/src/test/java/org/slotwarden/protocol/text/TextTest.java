package org.slotwarden.protocol.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TextTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "2G|2048",
                "2 GiB|2048",
                "2048 MB|2048",
                "1.5g|1536",
                "512|512",
                " 2,048 MiB |2048",
                "1048576 b|1",
                "1024k|1",
                "0|0"
            })
    void sizesReadAsPeopleTypeThem(String text, long mib) {
        assertThat(SizeInput.parse(text)).isEqualTo(mib * MIB);
        assertThat(SizeInput.parse(SizeInput.format(mib * MIB))).isEqualTo(mib * MIB);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-1", "1,5G", "1,500 G", "2 bananas", "1e3", "999999999999999 T"})
    void whatIsNoSizeOrIsAmbiguousIsRefused(String text) {
        assertThat(SizeInput.parse(text)).isNull();
    }

    @Test
    void aJobsNameCannotSteerATerminal() {
        assertThat(Printable.of("a\u001b[2J\n" + Character.toString(0x202e) + "é"))
                .isEqualTo("a\\x1b[2J\\x0a\\" + "u202eé");
    }

    @Test
    void unknownSmallAndZeroLookDifferent() {
        assertThat(Arrays.asList(null, 0L, 4096L, 300 * MIB, 3 * GIB))
                .map(Sizes::brief)
                .containsExactly("?", "0 MiB", "<1 MiB", "300 MiB", "3.0 GiB");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"0|0", "90s|90", " 10 Min |600", "1,5 hours|5400", "2d|172800"})
    void aTimeReadsAsPeopleTypeIt(String text, int seconds) {
        assertThat(DurationInput.seconds("the time", text, 2)).isEqualTo(seconds);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"10", "1,000 s", "-1h", "3 days", "1 month"})
    void aTimeThatIsUnclearOrTooLongIsRefused(String text) {
        assertThatThrownBy(() -> DurationInput.seconds("the time", text, 2))
                .hasMessageStartingWith("the time is \"" + text);
    }
}
