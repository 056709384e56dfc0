package org.slotwarden.app.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.fleet.AgentKind;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.protocol.model.CapacityDay;
import org.slotwarden.protocol.model.CapacityDay.JobTotals;
import org.slotwarden.protocol.model.ClassPeaks;
import org.slotwarden.protocol.model.OvercommitTotals;
import org.slotwarden.protocol.wire.Roster;

class CapacitySumsTest {
    private static final long DAY = 86_400;
    private static final Days DAYS = new Days(100, 101);

    private static NodeState node(String name) {
        return new NodeState(
                name,
                "rack",
                NodeState.Origin.LIVE,
                true,
                false,
                false,
                null,
                0,
                Roster.EMPTY,
                null,
                AgentKind.UNKNOWN,
                null);
    }

    /** Four jobs of one core and one day each. */
    private static JobTotals jobs(String owner, long requestMiB, long peakMiB) {
        return new JobTotals(
                owner + "@x",
                "g_" + owner + "." + owner + "@x",
                "fit",
                4,
                4 * DAY,
                4 * DAY,
                DAY,
                4 * requestMiB * DAY,
                4 * peakMiB * DAY,
                null,
                null);
    }

    private static CapacityDay day(long day, long starvedCores, JobTotals... jobs) {
        return new CapacityDay(day, DAY, 32 * DAY, 8 * DAY, starvedCores * DAY, 0, List.of(jobs), null, null);
    }

    /** Alice uses a quarter of what she requests, and Bob all of it. Only wn1 has many cores to spare. */
    private static Capacity under(String filter) {
        CapacitySums sums = new CapacitySums(DAYS, Filter.parse(filter));
        List<ClassPeaks> peaks =
                List.of(ClassPeaks.of("alice@x", "fit", List.of(new ClassPeaks.Bin(4096, 1024, false, 500, 500 * DAY)))
                        .withAccountingGroup("g_alice.alice@x"));
        for (String name : List.of("wn1", "wn2"))
            sums.add(
                    node(name),
                    List.of(
                            day(97, 9, jobs("alice", 9999, 1)),
                            day(99, 24, jobs("alice", 8192, 1024)),
                            day(100, name.equals("wn1") ? 24 : 1, jobs("alice", 4096, 1024), jobs("bob", 4096, 4096))),
                    peaks);
        return sums.result(Map.of("wn3", "too old"));
    }

    @Test
    void whatSafeOvercommitGaveIsSummedOverTheNodesAndDays() {
        assertThat(Answer.overcommit(under(""))).isEmpty();
        CapacitySums sums = new CapacitySums(DAYS, Filter.parse(""));
        OvercommitTotals gave = new OvercommitTotals(1024 * DAY, 300, 512 * 3600);
        for (String name : List.of("wn1", "wn2"))
            sums.add(
                    node(name),
                    List.of(day(99, 0).withOvercommit(gave), day(100, 0).withOvercommit(gave), day(101, 0)),
                    List.of());
        assertThat(Answer.overcommit(sums.result(Map.of())).orElseThrow().sentence())
                .isEqualTo(
                        "It ran 48 GiB-hours of extra work. Jobs were parked for 10 min in all, and requeues lost 1 GiB-hours.");
    }

    @Test
    void theThreeQuestionsAreAnswered() {
        Capacity all = under("");
        assertThat(Answer.unused(all, Answer.By.GROUP).sentence())
                .isEqualTo("38% of the memory that 16 ended jobs requested was never used: 576 GiB-hours.");
        assertThat(Answer.unused(all, Answer.By.GROUP).chart().items())
                .extracting(Bars.Item::label)
                .containsExactly("g_alice", "g_bob");
        // Three eighths are freed: 4.8 more jobs on wn1, and one on wn2.
        assertThat(all.moreJobs()).isBetween(5.79, 5.81);
        assertThat(Answer.idleCores(all).sentence()).contains("25 of 64 cores", "6 more jobs");
        assertThat(Answer.change(all).sentence())
                .isEqualTo("Yes: the share never used fell from 88% to 38%, and idle cores went from 48 to 25.");
        assertThat(Answer.change(all).chart().items())
                .extracting(Bars.Item::text)
                .containsExactly("unknown", "88% never used", "38% never used", "unknown");
        assertThat(all.basis()).endsWith("on 2 of 3 nodes. 1 node could not tell.");
    }

    @Test
    void theFilterChoosesNodesAndClassesButDoesNotChangeAdvice() {
        assertThat(under("acct:g_alice").now().unusedShare()).isEqualTo(0.75);
        assertThat(under("owner:bob").advice()).isEmpty();
        assertThat(under("node:wn2").now().starvedCores()).isEqualTo(1);
        assertThat(under("node:wn2").advice()).hasSize(1).isEqualTo(under("").advice());
    }

    @Test
    void whatNoNodeKnowsIsNotZero() {
        Capacity none = under("owner:carol");
        assertThat(List.of(Answer.unused(none, Answer.By.OWNER), Answer.idleCores(none), Answer.change(none)))
                .allSatisfy(answer -> {
                    assertThat(answer.sentence()).startsWith("That is not known");
                    assertThat(answer.chart().items()).isEmpty();
                });
    }
}
