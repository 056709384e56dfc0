package org.slotwarden.core.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.ProcessReport;
import org.slotwarden.protocol.model.ThreadReport;
import org.slotwarden.protocol.wire.Wire;

class ListingBudgetTest {
    private static List<ProcessReport> processes(int count, String cgroup) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(pid -> {
                    String state = pid == count ? "D" : "S";
                    return new ProcessReport(
                            pid,
                            1,
                            "job",
                            state,
                            null,
                            null,
                            cgroup,
                            16,
                            Collections.nCopies(16, new ThreadReport(pid, "job", state, null)));
                })
                .toList();
    }

    @Test
    void oneLargePilotAmongOrdinaryJobsIsListedWhole() {
        ListingBudget budget = new ListingBudget(256);
        for (int slot = 0; slot < 255; slot++)
            assertThat(budget.fit(processes(2, ""))).isEqualTo(processes(2, ""));
        assertThat(budget.fit(processes(200, "payload"))).isEqualTo(processes(200, "payload"));
    }

    @Test
    void aNodeFullOfThemStaysSmallAndStillShowsWhatIsStuck() {
        ListingBudget budget = new ListingBudget(256);
        long bytes = 0;
        for (int slot = 0; slot < 256; slot++) {
            List<ProcessReport> kept = budget.fit(processes(200, "\001".repeat(500)));
            assertThat(kept).extracting(ProcessReport::state).contains("D");
            bytes += Wire.line(kept).length;
        }
        assertThat(bytes).isLessThan(3 * MIB);
    }
}
