package org.slotwarden.core.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.slotwarden.core.condor.SlotNames;
import org.slotwarden.core.sample.Job;
import org.slotwarden.core.sample.NodeSample;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotSample;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.core.sample.Starter;

class RunTrackerTest {
    private static final Job FIRST = job("1.0");
    private static final Job SECOND = job("2.0");

    private final RunTracker tracker = new RunTracker(SlotNames.CONDOR);

    private static Job job(String id) {
        return new Job("slot1_1@wn1", id, "s#" + id, "alice", null, 1L, GIB, 1);
    }

    private static NodeSample slot(long inode, Starter starter, long sharedBytes) {
        return new NodeSample(
                NodeSample.NONE.memory(),
                null,
                List.of(new SlotSample(
                        new SlotCgroup("/htcondor/condor_x_slot1_1@wn1", inode),
                        starter != null,
                        starter,
                        new SlotMemory(100L, sharedBytes, 0L, 0L, 0L, 0L, null, 0L, 0, 0, 0, 0),
                        SlotStatus.UNKNOWN)));
    }

    @Test
    void anAnswerAboutTheSlotsLastJobIsNotPinnedOnItsNext() {
        tracker.update(slot(1, new Starter(10, 1, false), 0));
        Set<String> asked = tracker.ask();
        NodeSample next = slot(2, new Starter(11, 2, false), 0);
        assertThat(tracker.update(next, List.of(FIRST), asked))
                .extracting(Run::slot, Run::job)
                .containsExactly(tuple("slot1_1", null));
        assertThat(tracker.anyUnasked()).isTrue();
        assertThat(tracker.update(next, List.of(SECOND), tracker.ask()))
                .extracting(Run::job)
                .containsExactly(SECOND);
    }

    @Test
    void anEndedJobDoesNotLingerOnAnOldAnswer() {
        NodeSample sample = slot(1, new Starter(10, 1, false), 0);
        tracker.update(sample);
        tracker.update(sample, List.of(FIRST), tracker.ask());
        assertThat(tracker.update(NodeSample.NONE)).isEmpty();
    }

    @Test
    void aJobWithNoCgroupIsListedWithUnknownMemory() {
        assertThat(tracker.update(NodeSample.NONE, List.of(FIRST), Set.of()))
                .extracting(Run::job, Run::memory)
                .containsExactly(tuple(FIRST, SlotMemory.UNKNOWN));
    }

    @Test
    void aJobDoesNotAnswerForWhatWasLeftInItsCgroup() {
        tracker.update(slot(1, null, 70));
        Run run = tracker.update(slot(1, new Starter(11, 2, false), 70)).get(0);
        assertThat(run.ownBytes(run.memory(), true)).isEqualTo(100);
        Run besideAStuckProcess =
                tracker.update(slot(1, new Starter(12, 3, true), 70)).get(0);
        assertThat(besideAStuckProcess.ownBytes(run.memory(), true)).isNull();
    }
}
