package org.slotwarden.daemon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.NodeMemory;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.Severity;

class CheckTest {
    private static NodeReport report(Finding... findings) {
        return new NodeReport(
                "wn001",
                1000,
                2,
                null,
                "soft",
                new NodeMemory(900L, 400L, null, null, null, null, null, null),
                List.of(),
                List.of(),
                List.of(findings),
                List.of(),
                null);
    }

    private static Finding finding(Severity severity, String summary) {
        return Finding.ofNode("stuck.other", severity, summary, null);
    }

    @Test
    void adviceIsNoTrouble() {
        assertThat(Check.of(report(finding(Severity.ADVICE, "Hm.")), 2000))
                .isEqualTo(new Check(
                        0, "no finding above advice; mode soft | jobs=0 critical=0 warning=0 available=400B"));
    }

    @Test
    void theWorstFindingGivesTheStatusAndItsTextCannotAddFiguresOrLines() {
        assertThat(Check.of(report(finding(Severity.WARNING, "Slow.")), 2000).status())
                .isEqualTo(1);
        assertThat(Check.of(
                        report(finding(Severity.WARNING, "Slow."), finding(Severity.CRITICAL, "a|jobs=9\nb")), 2000))
                .isEqualTo(new Check(
                        2, "stuck.other: a/jobs=9\\x0ab (and 1 more) | jobs=0 critical=1 warning=1 available=400B"));
    }

    @Test
    void anOldSampleIsNotGoodNews() {
        assertThat(Check.of(report(), 601_000)).isEqualTo(new Check(2, "the agent's last sample is 10 min old"));
    }
}
