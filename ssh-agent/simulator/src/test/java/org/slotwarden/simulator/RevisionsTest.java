package org.slotwarden.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.model.PolicyRevision;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.model.StartdRestart;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.simulator.model.ModelCondor;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;

/** Revisions, overrides, and the file that configuration management writes. */
class RevisionsTest {
    private final Rig rig = new Rig(false);

    @BeforeEach
    void settle() {
        rig.time.pass(60_000);
    }

    private PolicyState state() {
        return rig.admin.ask(new Request.GetPolicy(1), PolicyState.class);
    }

    private String value(String key) {
        return PolicyKeys.text(PolicyKeys.of(state().policy()).get(key));
    }

    private String set(String changes, Integer forSeconds) {
        return rig.admin
                .ask(new Request.SetPolicy(1, Rig.json(changes), null, false, "ops", " a test ", forSeconds))
                .error();
    }

    private void file(String text) {
        rig.node.policyFile().write(text == null ? null : text.replace('\'', '"'));
        rig.time.pass(13_000);
    }

    @Test
    void aNullPutsAKeyBackToItsDefaultAndSoTurnsEnforcementOff() {
        assertThat(set("'mode':'hard','factor':1.5", null)).isNull();
        assertThat(set("'mode':null", null)).isNull();
        assertThat(List.of(value("mode"), value("factor"))).containsExactly("observe", "1.5");
        rig.time.pass(5000);
        assertThat(rig.subscribe(null).roster().node().mode()).isEqualTo("observe");
    }

    @Test
    void theLastTwentyRevisionsOutliveTheAgentWithWhoAndWhy() {
        for (int factor = 2; factor <= 26; factor++)
            assertThat(set("'factor':" + factor, null)).isNull();
        rig.restart();
        PolicyRevision[] kept = rig.admin.ask(new Request.GetRevisions(1), PolicyRevision[].class);
        assertThat(kept).hasSize(20);
        assertThat(kept[0])
                .extracting(PolicyRevision::revision, PolicyRevision::actor, PolicyRevision::reason)
                .containsExactly(6L, new Actor("someone", "ops"), "a test");
        assertThat(kept[0].policy().get("factor").asInt()).isEqualTo(7);
        assertThat(kept[19].policy()).isEqualTo(state().policy());
    }

    @Test
    void aStateFileFromBeforeRevisionsWereKeptOpensAndCanBeReturnedTo() throws IOException {
        rig.node
                .state()
                .replace(
                        "policy-state.json",
                        "{\"format\":1,\"revision\":7,\"policy\":{\"format\":1,\"mode\":\"soft\"},\"spared\":[]}\n"
                                .getBytes(UTF_8));
        rig.restart();
        set("'mode':'hard'", null);
        assertThat(rig.admin.ask(new Request.GetRevisions(1), PolicyRevision[].class))
                .extracting(
                        PolicyRevision::revision,
                        kept -> kept.policy().get("mode").asText())
                .containsExactly(tuple(7L, "soft"), tuple(8L, "hard"));
    }

    @Test
    void aChangeThatCannotBeSavedLeavesNoKnobBehindAndIsAudited() {
        rig.node.state().setFull(true);
        assertThat(set("'mode':'hard','htcondor.RESERVED_MEMORY':'3G'", null)).contains("the policy is unchanged");
        assertThat(rig.node.condor().knobFile()).isEmpty();
        assertThat(value("mode")).isEqualTo("observe");
        rig.node.state().setFull(false);
        assertThat(rig.admin.ask(new Request.GetAudit(1, 0), Event[].class))
                .extracting(event -> event.finding().kind(), Event::note)
                .containsExactly(tuple("action.policy-refused", "a test"));
    }

    @Test
    void theFileIsTakenOnceSparesRunningJobsAndABadOneChangesNothing() {
        ModelJob over = rig.start(Workload.of("alice", 1024, 1500, 1000));
        rig.time.pass(10_000);
        rig.kill();
        rig.node.policyFile().write("\ufeff{\r\n\"mode\": \"Hard\"\r\n}\r\n");
        rig.restart();
        rig.time.pass(60_000);
        assertThat(value("mode")).isEqualTo("hard");
        assertThat(over.fate()).isNull();

        assertThat(set("'factor':2", null)).isNull();
        rig.restart();
        rig.time.pass(60_000);
        assertThat(state().revision())
                .as("an unchanged file is not taken again")
                .isEqualTo(2);

        file("{'mode':'soft',\n'facter':3}");
        assertThat(rig.open("agent.policy-file").summary())
                .contains("/etc/slotwarden/policy.json, line 2: unknown key \"facter\"");
        assertThat(value("mode")).isEqualTo("hard");
        file("{'mode':'soft','factor':3}");
        rig.time.pass(60_000);
        assertThat(value("factor")).isEqualTo("3");
        assertThat(rig.subscribe(null).roster().findings())
                .extracting(Finding::kind)
                .doesNotContain("agent.policy-file");
    }

    @Test
    void aFileCaughtHalfWrittenRaisesNothing() {
        rig.node.policyFile().write("{\"mode\":");
        rig.time.pass(5000);
        file("{'mode':'soft'}");
        assertThat(rig.kinds()).containsExactly("policy.changed");
    }

    @Test
    void aManagedPolicyTakesOnlyOverridesWhichOutliveANewFileAndThenExpire() {
        assertThat(set("'managed':true", null)).contains("only by a node's own policy file");
        file("{'managed':true,'mode':'hard'}");
        assertThat(set("'mode':'observe'", null)).contains("this policy is managed");
        assertThat(set("'managed':false", 60)).contains("only by a node's own policy file");
        assertThat(rig.admin
                        .ask(new Request.ApplyFix(1, Fix.ofKnob("", "RESERVED_MEMORY", "3G"), null, null))
                        .error())
                .contains("managed");

        assertThat(set("'mode':'observe'", 600)).isNull();
        ModelJob over = rig.start(Workload.of("alice", 1024, 1500, 1000));
        file("{'managed':true,'mode':'observe'}");
        file("{'managed':true,'mode':'hard','factor':1.1}");
        rig.restart();
        assertThat(List.of(value("mode"), value("factor"))).containsExactly("observe", "1.1");
        rig.time.pass(600_000);
        assertThat(List.of(value("mode"), value("factor"))).containsExactly("hard", "1.1");
        assertThat(state().override()).isNull();
        assertThat(over.fate()).as("it began under the override").isNull();

        assertThat(set("'mode':'soft'", 600)).isNull();
        assertThat(set("'mode':'hard'", null)).as("ending it early").isNull();
        assertThat(state().override()).isNull();

        file(null);
        assertThat(value("mode")).isEqualTo("hard");
        assertThat(set("'mode':'soft'", null)).isNull();
    }

    @Test
    void eachOverrideKeepsItsOwnTimeThroughOtherChangesAndTheirUndo() {
        set("'mode':'soft'", 600);
        set("'graceSeconds':5", 60);
        set("'factor':2", null);
        set("'factor':3", null);
        undo();
        rig.time.pass(70_000);
        undo();
        assertThat(List.of(value("mode"), value("factor"), value("graceSeconds")))
                .containsExactly("soft", "2", "0");
        rig.time.pass(600_000);
        assertThat(List.of(value("mode"), value("factor"))).containsExactly("observe", "2");
    }

    private void undo() {
        PolicyRevision[] kept = rig.admin.ask(new Request.GetRevisions(1), PolicyRevision[].class);
        rig.admin.ask(
                new Request.SetPolicy(
                        1,
                        PolicyKeys.back(kept[kept.length - 1], kept[kept.length - 2]),
                        null,
                        false,
                        null,
                        null,
                        null),
                PolicyState.class);
    }

    @Test
    void aDamagedStateFileBringsBackOnlyAManagedFileAndLosesNoKnob() throws IOException {
        file("{'mode':'hard'}");
        set("'mode':'observe','htcondor.RESERVED_MEMORY':'3G'", null);
        rig.node.state().replace("policy-state.json", "{".getBytes(UTF_8));
        rig.restart();
        rig.time.pass(60_000);
        assertThat(value("mode")).isEqualTo("observe");
        rig.node.state().setFull(true);
        file("{'managed':true,'mode':'soft','htcondor':{'MEMORY':'7G'}}");
        assertThat(rig.node.condor().knobFile())
                .contains("RESERVED_MEMORY = 3072")
                .doesNotContain("7168");
        rig.node.state().setFull(false);
        rig.time.pass(70_000);
        assertThat(value("mode")).isEqualTo("soft");
    }

    @Test
    void afterAStartTheFileWaitsForTheStartdToNameTheJobsThatItMustSpare() {
        rig.start(Workload.of("alice", 1024, 500, 1000));
        rig.node.condor().setHealth(ModelCondor.Health.SILENT);
        rig.restart();
        file("{'mode':'hard'}");
        rig.time.pass(60_000);
        assertThat(value("mode")).isEqualTo("observe");
        rig.node.condor().setHealth(ModelCondor.Health.WELL);
        rig.time.pass(90_000);
        assertThat(value("mode")).isEqualTo("hard");
    }

    @Test
    void aRestartIsNeededStraightAfterTheChangeAndUntilTheLastJobHasGone() {
        rig.start(Workload.of("alice", 1024, 500, 1000).withSeconds(300));
        rig.time.pass(100_000);
        assertThat(restart().needed()).isFalse();
        set("'htcondor.RESERVED_MEMORY':'3G'", null);
        assertThat(restart())
                .extracting(StartdRestart::needed, StartdRestart::runningJobs)
                .containsExactly(true, 1);
        assertThat(restart().oldestJobMillis()).isBetween(97_000L, 102_000L);
        rig.fix(Fix.of(Fix.RESTART_STARTD, "", null));
        rig.time.pass(100_000);
        assertThat(restart().needed()).isTrue();
        rig.time.pass(240_000);
        assertThat(restart().needed()).isFalse();
    }

    private StartdRestart restart() {
        return rig.admin.ask(new Request.GetRestart(1), StartdRestart.class);
    }

    @Test
    void aSubmitNodeThatSharesAnEnforcingPolicyRaisesNothing() {
        Rig submit = new Rig(NodeSetup.of(8 * GIB).with("DAEMON_LIST", "MASTER SCHEDD"));
        assertThat(submit.admin
                        .ask(new Request.PreviewPolicy(1, Rig.json("'mode':'hard'"), null), PolicyPreview.class)
                        .warnings())
                .isEmpty();
        submit.policy("'mode':'hard'", false);
        submit.time.pass(400_000);
        assertThat(submit.findings("agent.")).isEmpty();
    }
}
