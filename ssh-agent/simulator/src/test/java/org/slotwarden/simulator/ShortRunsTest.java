package org.slotwarden.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotwarden.protocol.model.CapacityDay;
import org.slotwarden.protocol.model.ClassPeaks;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.Workload;

/** One start of a job is one run, however little of it the samples see. */
class ShortRunsTest {
    private final Rig rig = new Rig(true);

    @ParameterizedTest
    @ValueSource(longs = {0, 700, 4000})
    void everyStartIsOneNamedRunWithNoPeak(long startdMillis) {
        rig.time.pass(5000);
        List<String> ids = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            rig.time.stall("startd", startdMillis);
            // Some come and go while the sampler is busy.
            if (i % 10 == 0) rig.time.stall("sampler", 2500);
            ids.add(rig.start(Workload.of("alice", 128, 100, 80).withSeconds(1)).id());
            rig.time.pass(1300 + i % 7 * 100);
        }
        rig.time.pass(300_000);

        assertThat(rig.runs()).extracting(RunRecord::jobId).containsExactlyInAnyOrderElementsOf(ids);
        assertThat(rig.runs())
                .allMatch(run -> run.peakBytes() == null
                        && run.end().equals("left")
                        && run.name().equals("job"));
        assertThat(rig.admin.ask(new Request.GetPeaks(1, 0), ClassPeaks[].class))
                .isEmpty();
        CapacityDay.JobTotals totals = rig.admin
                .ask(new Request.GetCapacity(1, 0, null, null), CapacityDay[].class)[0]
                .jobs()
                .get(0);
        assertThat(totals.jobs()).isEqualTo(200);
        assertThat(totals.peakMiBSeconds()).isEqualTo(totals.requestedMiBSeconds());
    }

    @Test
    void aPeakFromBeforeTheAgentIsUnknownUnlessTheKernelShowsThatNoneWasMissed() {
        rig.kill();
        ModelJob shrunk = rig.start(Workload.of("alice", 1024, 900, 500).withSeconds(200));
        ModelJob steady = rig.start(Workload.of("bob", 1024, 500, 500).withSeconds(200));
        rig.time.pass(60_000);
        rig.node.kernel().resize(shrunk, 100 * MIB);
        rig.time.pass(1000);
        rig.restart();
        rig.time.pass(300_000);

        assertThat(rig.runs())
                .extracting(RunRecord::jobId, RunRecord::peakBytes)
                .containsExactlyInAnyOrder(tuple(shrunk.id(), null), tuple(steady.id(), 500 * MIB));
    }

    @Test
    void aRunThatHasEndedKeepsItsEndThroughARestart() {
        rig.policy("'mode':'hard'", false);
        ModelJob job = rig.start(Workload.of("alice", 128, 200, 100));
        rig.time.pass(3000);
        CompletableFuture<Void> unused = rig.agent.flush();
        rig.time.pass(10);
        rig.restart();
        rig.time.pass(300_000);

        assertThat(rig.runs()).extracting(RunRecord::jobId, RunRecord::end).containsExactly(tuple(job.id(), "held"));
    }
}
