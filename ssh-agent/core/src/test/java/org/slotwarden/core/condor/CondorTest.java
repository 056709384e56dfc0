package org.slotwarden.core.condor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.core.sample.Job;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Severity;

class CondorTest {
    @ParameterizedTest
    @CsvSource({
        "9.0.19, 1, ",
        "10.4.0, 1, ",
        "10.5.0, 1, WARNING",
        "23.0.15, 2, WARNING",
        "23.0.16, 2, ADVICE",
        "23.0.19, 2, ",
        "23.9.6, 2, WARNING",
        "23.10.1, 2, ADVICE",
        "23.10.18, 1, WARNING",
        "23.10.19, 1, ",
        "24.0.3, 2, ",
        "24.2.1, 2, ADVICE",
        "24.3.0, 2, ",
        "25.0.13, 1, "
    })
    void eachReleaseLineWasFixedAtItsOwnVersion(String version, int cgroupVersion, Severity expected) {
        Finding warning = CacheAccounting.warning(CondorVersion.find(version), cgroupVersion, null, "False");
        assertThat(warning == null ? null : warning.severity()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "23.0.28, false",
        "23.9.6, false",
        "24.0.20, false",
        "24.0.21, true",
        "24.11.2, false",
        "24.12.20, false",
        "24.12.21, true",
        "25.0.10, false",
        "25.0.11, true",
        "25.10.1, false",
        "25.11.0, true",
        "26.0.1, true"
    })
    void peaksGoOnlyToAStartdThatUpdatesOneSlotAtOnce(String version, boolean getsPeaks) {
        assertThat(PeakCron.obstacle(CondorVersion.find(version)) == null).isEqualTo(getsPeaks);
    }

    @Test
    void adsGiveOnlyJobsAndLeaveExpressionsUnknown() throws IOException {
        assertThat(StartdAds.parse("").jobs()).isEmpty();
        assertThat(StartdAds.parse("""
                [{"Name":"slot1@h"}, {"Name":"slot1_1@h","JobId":"1.0","Activity":"Idle"},
                 {"Name":"slot1_2@h","JobId":"2.0","Activity":"Busy","Memory":"\\/Expr(x)\\/","Cpus":1.5}]""").jobs())
                .containsExactly(new Job("slot1_2@h", "2.0", null, null, null, null, null, 2));
    }
}
