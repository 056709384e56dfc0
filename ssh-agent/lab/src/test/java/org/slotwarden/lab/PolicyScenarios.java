package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.model.Replay;
import org.slotwarden.protocol.wire.Request;

/** Previews, rights, and the file that configuration management writes. */
abstract class PolicyScenarios extends LabTest {
    private static final String FILE = "/etc/slotwarden/policy.json";

    PolicyScenarios(SharedGuest shared) {
        super(shared);
    }

    @Test
    void aPreviewNamesExactlyTheJobsThatAreThenHeld() {
        given(NO_LIMITS, "'mode':'observe'");
        List<LabJob> jobs = pool.start(
                Pool.Spec.of("alice", 128, "anon 220 0 sleep 900"),
                Pool.Spec.of("alice", 128, "anon 150 0 write data 150 sleep 900"),
                Pool.Spec.of("bob", 128, "anon 220 0 sleep 900"),
                Pool.Spec.of("bob", 128, "anon 300 0 sleep 900"));
        List<Integer> sizesMiB = List.of(220, 150, 220, 300);
        for (int i = 0; i < jobs.size(); i++) {
            LabJob job = jobs.get(i);
            long bytes = (sizesMiB.get(i) - 2) * MIB;
            Await.until(
                    "job " + job.id() + " to have grown",
                    90,
                    () -> agent.slot(job).usedBytes() >= bytes);
        }
        Await.pause(5000);
        String policy = "'mode':'hard','factor':1.5,'overrides':[{'owner':'bob','factor':2}]";
        List<String> ids = jobs.stream().map(LabJob::id).toList();
        PolicyPreview preview = agent.preview(policy);
        assertThat(preview.overLimit())
                .allMatch(PolicyPreview.OverLimit::atOnce)
                .extracting(PolicyPreview.OverLimit::jobId)
                .containsExactlyInAnyOrder(ids.get(0), ids.get(3));
        assertThat(preview.replay().jobs())
                .extracting(Replay.Verdict::jobId)
                .filteredOn(ids::contains)
                .containsExactlyInAnyOrder(ids.get(0), ids.get(3));
        assertThat(guest.run("slotwarden-agent policy preview mode=hard factor=2"))
                .contains("mode from observe to hard", "factor from 1 to 2")
                .containsPattern("Job " + ids.get(3) + " \\(bob\\) in .* of 256 MiB, held at once");

        agent.policy(policy);
        jobs.get(0).awaitHold(120);
        jobs.get(3).awaitHold(120);
        assertThat(recorded("action.hold"))
                .extracting(Finding::jobId)
                .containsExactlyInAnyOrder(ids.get(0), ids.get(3));
        assertThat(List.of(jobs.get(1), jobs.get(2))).allMatch(LabJob::undisturbed);
    }

    @Test
    void aWatcherMayPreviewButTheAgentRefusesItsChanges() {
        given("", "'mode':'observe'");
        long revision = state().revision();
        String watcher = "runuser -u bob -g slotwarden -- slotwarden-agent policy ";
        assertThat(guest.run(watcher + "preview --json mode=hard")).contains("\"replay\"");
        for (String change : List.of("set mode=hard", "set --for 1h mode=hard", "undo"))
            assertThat(guest.run(watcher + change + " 2>&1; echo $?"))
                    .endsWith("bob may watch this node but not change it: that takes its admin group\n1");
        assertThat(state().revision()).isEqualTo(revision);
    }

    @Test
    void aManagedFileIsTakenUpOverriddenAndOutlastsABadOne() {
        given("", "'mode':'observe'");
        try {
            guest.run("mkdir -p /etc/slotwarden");
            guest.write(
                    FILE,
                    "\ufeff{\r\n\"managed\": true,\r\n\"mode\": \"SOFT\",\r\n\"htcondor\": {\"MAX_JOBS_PER_OWNER\": 4321}}\r\n");
            Await.until("the file to be taken", 90, () -> state().managed());
            Await.until(
                    "the schedd to have it",
                    90,
                    () -> guest.succeeds("condor_config_val -schedd MAX_JOBS_PER_OWNER | grep -qx 4321"));
            assertThat(guest.run("slotwarden-agent policy set mode=hard 2>&1 || true"))
                    .contains("this policy is managed");
            assertThat(guest.run("slotwarden-agent policy set --for 1h --reason drill --json mode=hard"))
                    .contains("untilMillis");
            guest.run("slotwarden-agent policy undo");
            assertThat(state().override()).isNull();
            assertThat(guest.run("slotwarden-agent policy revisions"))
                    .contains("From " + FILE, "mode from soft to hard  drill", "mode from hard to soft  Back to");

            guest.write(FILE, "{\"managed\": true,\n\"factor\": 0.5}");
            assertThat(agent.awaitOpen("agent.policy-file", 90).summary()).contains(FILE + ", line 2: factor is 0.5");
            assertThat(state().policy().get("mode").asText()).isEqualTo("soft");
        } finally {
            guest.run("rm -f " + FILE);
            Await.until("the policy to be the operator's again", 90, () -> !state().managed());
            agent.policy("");
        }
    }

    @Test
    void aChangeWhoseKnobsCannotBePutInPlaceIsNotMadeInPart() {
        given("", "'mode':'observe'");
        PolicyState before = state();
        guest.run("echo 'this is no statement' >/etc/condor/config.d/60-broken");
        try {
            assertThatThrownBy(() -> agent.policy("'factor':2,'htcondor':{'MAX_JOBS_PER_OWNER':77}"))
                    .hasMessageContainingAll("the policy is unchanged", "60-broken");
        } finally {
            guest.run("rm /etc/condor/config.d/60-broken");
        }
        assertThat(state()).isEqualTo(before);
        assertThat(guest.run("condor_config_val MAX_JOBS_PER_OWNER")).isNotEqualTo("77");
    }

    private PolicyState state() {
        return agent.ask(new Request.GetPolicy(1), PolicyState.class);
    }
}
