package org.slotwarden.core.condor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.core.overcommit.Tolerance;
import org.slotwarden.protocol.wire.Wire;

class ToleranceRulesTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            value = {
                "false # REQUEUE",
                "ResidentSetSize > 1024 * RequestMemory || MY.DiskUsage_RAW =?= undefined # REQUEUE",
                "JobStatus == 2 && MemoryUsage > 2.5 * RequestMemory # REQUEUE",
                "(JobStatus == 5) && (time() - EnteredCurrentStatus) > 3600 && HoldReasonCode =?= 34 # REQUEUE",
                "NumJobStarts > 1 # PARKING",
                "JobStatus == 1 && numjobstarts > 0 # PARKING",
                "JobStatus == 5 && HoldReasonCode == 13 || JobRunCount > 3 # PARKING",
                "JobStatus != 2 # PARKING",
                "JobStatus == 5 && HoldReasonCode == 13 || RemoteWallClockTime > 3600 # NONE",
                "JobStatus == 5 && HoldReasonCode == 13 ? false : time() > QDate + 60 # NONE",
                "!(JobStatus == 5 && true) && time() > QDate + 60 # NONE",
                "JobStatus == 2 && time() - EnteredCurrentStatus > 3600 # NONE",
                "RemoveClause_1 || RemoveClause_2 # NONE",
                "MemoryUsageDeadline > 5 # NONE"
            })
    void aRuleAllowsOnlyWhatItsWordsAreKnownTo(String rule, Tolerance allowed) {
        assertThat(ToleranceRules.ofRule(rule)).isEqualTo(allowed);
    }

    @Test
    void aRuleOfAnyLengthIsRead() {
        assertThat(ToleranceRules.ofRule("NumJobStarts > 1 || ".repeat(20_000) + "false"))
                .isEqualTo(Tolerance.PARKING);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            quoteCharacter = '"',
            value = {
                "'JobUniverse':5,'PeriodicRemove':false,'InteractiveJob':false # REQUEUE",
                "'periodichold':'/Expr(NumShadowStarts > 2)/' # PARKING",
                "'RoutedBy':'htcondor-ce' # PARKING",
                "'RoutedBy':'htcondor-ce','AllowedExecuteDuration':3600 # NONE",
                "'InteractiveJob':true # NONE",
                "'JobUniverse':11 # NONE"
            })
    void soDoesTheRestOfAnAd(String attributes, Tolerance allowed) throws IOException {
        assertThat(ToleranceRules.of(Wire.JSON.readTree("{" + attributes.replace('\'', '"') + "}")))
                .isEqualTo(allowed);
    }
}
