package org.slotwarden.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.CapacityDay;
import org.slotwarden.protocol.model.ClassPeaks;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.FixPlan;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.model.StartdRestart;
import org.slotwarden.protocol.report.PreviewText;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.Workload;

/** What a node remembers of how well its memory was used. */
class CapacityTest {
    private final Rig rig = new Rig(false);

    private List<CapacityDay> days() {
        return List.of(rig.admin.ask(new Request.GetCapacity(1, 0, null, null), CapacityDay[].class));
    }

    @Test
    void aNodeFullOfOversizedRequestsShowsItsIdleCoresAndWhatWasNeverUsedThroughARestart() {
        for (int job = 0; job < 4; job++)
            rig.start(Workload.of("alice", 2048, 512, 512).withSeconds(1800));
        rig.time.pass(900_000);
        rig.restart();
        rig.time.pass(1_200_000);
        CapacityDay day = days().get(0);
        assertThat(day.starvedCoreSeconds() / 12)
                .as("seconds for which 12 of 16 cores had no memory")
                .isBetween(1680L, 1800L);
        assertThat(day.jobs()).singleElement().satisfies(row -> {
            assertThat(List.of(row.owner(), row.name(), row.jobs())).containsExactly("alice@example.org", "job", 4L);
            assertThat(row.requestedMiBSeconds()).isEqualTo(4 * row.peakMiBSeconds());
            assertThat(row.cpuSeconds()).isBetween(row.coreSeconds() * 85 / 100, row.coreSeconds() * 9 / 10);
        });
    }

    @Test
    void aHeldJobsPeakIsMarkedAsOnlyALowerBound() {
        rig.policy("'mode':'hard'", true);
        rig.start(Workload.of("alice", 256, 900, 2));
        rig.start(Workload.of("alice", 256, 100, 2).withSeconds(200));
        rig.time.pass(400_000);
        assertThat(rig.admin.ask(new Request.GetPeaks(1, 0), ClassPeaks[].class)[0].bins())
                .extracting(ClassPeaks.Bin::peakMiB, ClassPeaks.Bin::stopped)
                .containsExactlyInAnyOrder(tuple(264L, true), tuple(100L, false));
    }

    @Test
    void aJobThatWasRemovedSaysNothingOfItsNeed() {
        rig.node.kernel().config().override("CGROUP_MEMORY_LIMIT_POLICY", "hard");
        ModelJob removed = rig.start(Workload.of("alice", 2048, 100, 100));
        rig.start(Workload.of("alice", 2048, 900, 100).withCacheMiB(700).withSeconds(60));
        rig.time.pass(70_000);
        rig.node.kernel().remove(removed);
        rig.time.pass(120_000);
        assertThat(rig.admin.ask(new Request.GetPeaks(1, 0), ClassPeaks[].class))
                .singleElement()
                .satisfies(one -> {
                    assertThat(one.bins()).extracting(ClassPeaks.Bin::peakMiB).containsExactly(912L);
                    assertThat(one.cacheMiB()).isEqualTo(700);
                });
    }

    @Test
    void aLargeClassOfShortJobsThatStartsLateGetsItsRowAndNoOwnerIsLost() {
        for (int owner = 0; owner < 40; owner++)
            rig.start(Workload.of("owner" + owner, 128, 50, 50).withSeconds(600));
        rig.time.pass(900_000);
        for (int job = 0; job < 40; job++) {
            rig.start(Workload.of("late", 128, 50, 50).withSeconds(30));
            rig.time.pass(60_000);
        }
        rig.time.pass(120_000);
        assertThat(days().get(0).jobs())
                .hasSize(41)
                .first()
                .extracting(CapacityDay.JobTotals::owner, CapacityDay.JobTotals::name, CapacityDay.JobTotals::jobs)
                .containsExactly("late@example.org", "job", 40L);
    }

    @Test
    void fourHundredDaysOfManyClassesAreKeptInAFewMiBAndLoseNoJob() throws IOException {
        for (int day = 0; day < 400; day++) {
            for (int owner = 0; owner < 30; owner++)
                rig.start(Workload.of("an-owner-with-a-long-name-" + owner, 128, 50, 50)
                        .withSeconds(5));
            rig.time.pass(80_000);
            rig.time.shiftWallClock(CapacityDay.MILLIS - 80_300);
        }
        assertThat(days()).hasSizeGreaterThanOrEqualTo(400);
        assertThat(days().stream()
                        .flatMap(day -> day.jobs().stream())
                        .mapToLong(CapacityDay.JobTotals::jobs)
                        .sum())
                .isEqualTo(400 * 30);
        long bytes = 0;
        for (String file : rig.node.state().names())
            if (file.startsWith("capacity")) bytes += rig.node.state().sizeBytes(file);
        assertThat(bytes).isBetween(MIB, 4 * MIB);
    }

    @Test
    void aPreviewOfAReserveShowsWhatItTakesFromJobs() {
        rig.time.pass(30_000);
        StartdRestart restart = rig.admin
                .ask(
                        new Request.PreviewPolicy(1, Rig.json("'htcondor.RESERVED_MEMORY':'4G'"), null),
                        PolicyPreview.class)
                .restart();
        assertThat(PreviewText.offer(List.of(restart, restart)))
                .isEqualTo("Memory for jobs: 6,144 → 4,096 MiB on each of 2 nodes. ");
        assertThat(rig.admin
                        .ask(new Request.PreviewFix(1, Fix.ofKnob("", "RESERVED_MEMORY", "1024")), FixPlan.class)
                        .warnings())
                .contains("Memory for jobs: 6,144 → 7,168 MiB.");
    }
}
