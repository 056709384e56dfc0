package org.slotwarden.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.Workload;

/** Memory that the cgroup's counters show as something else. */
class PagesTest {
    private final Rig rig = new Rig(false);

    private ModelJob run(ModelJob.Pages pages, long privateMiB, long otherMiB) {
        rig.policy("'mode':'hard'", false);
        ModelJob job = rig.start(Workload.of("alice", 256, privateMiB, 30).withCacheMiB(otherMiB));
        rig.node.kernel().setPages(job, pages);
        rig.time.pass(60_000);
        return job;
    }

    @Test
    void pagesThatAreUsedAgainCount() {
        assertThat(run(ModelJob.Pages.REUSED, 900, 0).fate())
                .matches("held: Used 2[5-7]\\d MiB of its own memory \\(.*");
    }

    @Test
    void filesThatAJobLocksCount() {
        assertThat(run(ModelJob.Pages.LOCKED, 400, 0).fate())
                .containsPattern("with 2[5-7]\\d MiB of files that it locked in memory");
    }

    @Test
    void aCountThatDoesNotComeLeavesTheJobToItsCeiling() {
        rig.policy("'mode':'hard'", false);
        ModelJob job = rig.start(Workload.of("alice", 256, 300, 30));
        rig.node.kernel().setPages(job, ModelJob.Pages.REUSED);
        for (int i = 0; i < 2000 && !job.frozen(); i++) rig.time.pass(10);
        rig.time.stall("pages", 25_000);
        rig.time.pass(120_000);

        assertThat(job.frozen()).isFalse();
        assertThat(rig.findings("action."))
                .singleElement()
                .extracting(Finding::summary)
                .asString()
                .contains("could not be counted");
    }

    @ParameterizedTest
    @ValueSource(strings = {"HANDED_BACK", "LOCKED_BY_ANOTHER"})
    void whatIsNotTheJobsDoesNotEvenFreezeIt(ModelJob.Pages pages) {
        assertThat(run(pages, 240, 900).fate()).isNull();
        assertThat(rig.findings("action.")).isEmpty();
        assertThat(rig.findings("job.over-limit")).isEmpty();
    }
}
