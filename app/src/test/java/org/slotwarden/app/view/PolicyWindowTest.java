package org.slotwarden.app.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slotwarden.app.demo.Demo;
import org.slotwarden.app.policy.AuditEntry;
import org.slotwarden.app.policy.Setting;
import org.slotwarden.app.view.policy.PolicyRow;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyFiles;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.wire.Request;

/** Policy by mouse, on the demo fleet. */
@Timeout(200)
class PolicyWindowTest {
    private static Ui ui;
    private static UiTable<PolicyRow> nodes;

    @BeforeAll
    static void open() throws Exception {
        ui = new Ui(prompter -> Demo.open("tester"));
        nodes = new UiTable<>(ui, "#policies");
        ui.awaitText("13/13 connected");
    }

    @BeforeEach
    void openNodes() {
        ui.click("#tab-policy");
        ui.click("#part-nodes");
    }

    @AfterEach
    void tidy(TestInfo test) throws IOException {
        ui.tidy(test);
    }

    @AfterAll
    static void close() throws Exception {
        ui.close();
    }

    private static Predicate<PolicyRow> named(String name) {
        return row -> row.name().equals(name);
    }

    @Test
    void theFormHasEverySetting() {
        assertThat(Stream.of(Setting.RULE, Setting.NODE, Setting.CLOSING, Setting.KNOBS)
                        .flatMap(List::stream)
                        .map(Setting::key))
                .containsExactlyInAnyOrderElementsOf(
                        PolicyKeys.of(Policy.DEFAULT).without(Setting.OVERRIDES).properties().stream()
                                .map(Map.Entry::getKey)
                                .toList());
    }

    @Test
    void aChangeIsEditedPreviewedAppliedUndoneAndAudited() {
        nodes.select(named("wn007").and(row -> row.limit().equals("None")));
        ui.press("Edit…");
        ui.press("Lenient");
        ui.awaitText("a limit of 2,816 MiB, swap included. After 5 min over that it is held");
        ui.type("#allowance", "lots");
        ui.awaitText("Expected a size such as");
        assertThat(ui.awaitText("Preview").isDisabled()).isTrue();
        ui.type("#allowance", "0.125g");
        ui.awaitText("= 128 MiB");
        ui.type("#graceSeconds", "0");
        ui.press("Add an override");
        ui.awaitText("an override needs an \"owner\" or a \"group\"");
        ui.type("#override-group", "group_biology");
        ui.type("#override-factor", "2");
        ui.click("#confirm");
        ui.awaitText(
                "wn007: mode from observe to hard, factor from 1 to 1.25, allowance from 0 MiB to 128 MiB, overrides from none to [group group_biology, factor 2]");
        ui.awaitText("2,900 MiB of 2,688 MiB, is spared");
        ui.awaitText("analysis: 1 newly held");
        ui.awaitText("This rests on ");
        ui.type("#soak", "ten");
        ui.awaitText("the time to watch is \"ten\"");
        ui.type("#soak", "0");
        ui.answer("=trial");
        ui.click("#confirm");
        ui.awaitText("Done. Nodes: 1 changed.");

        ui.click("#part-nodes");
        nodes.select(named("wn007").and(row -> row.limit().equals("Slotwarden's hard mode")));
        ui.press("Undo");
        ui.awaitText("wn007: mode from hard to observe");
        ui.answer("Undo.");
        ui.click("#confirm");
        ui.awaitText("Undo the last change · Undo.");
        ui.click("#part-nodes");
        nodes.select(named("wn007").and(row -> row.revision() == 2));
        ui.press("Revisions…");
        ui.press("Go back to revision 1");
        ui.awaitText("wn007: mode from observe to hard");
        ui.press("Cancel");

        ui.click("#part-audit");
        ui.filter("node:wn007");
        UiTable<AuditEntry> audit = new UiTable<>(ui, "#audit");
        audit.awaitRows(
                "the two changes",
                rows -> rows.size() == 2 && rows.get(0).node().equals("wn007"));
        assertThat(audit.rows())
                .extracting(AuditEntry::who, entry -> entry.event().note(), AuditEntry::result)
                .containsExactly(
                        tuple("demo (on behalf of tester)", "Undo.", "revision 2"),
                        tuple("demo (on behalf of tester)", "=trial", "revision 1"));
    }

    @Test
    void anImportedPolicyIsAssignedRolledOutHaltedRolledBackAndExported(@TempDir Path directory) throws IOException {
        ui.file = Files.writeString(directory.resolve("Batch.json"), "{\n\"factor\": 0.2}");
        ui.click("#named");
        ui.press("Import a policy file");
        ui.awaitText("Batch.json, line 2: factor is 0.2");
        Files.writeString(ui.file, "\ufeff{\r\n\"mode\": \"Soft\"}\r\n");
        ui.click("#named");
        ui.press("Import a policy file");
        ui.press("Save");
        nodes.select(named("rack-a"));
        ui.click("#assign");
        ui.press("Assign “Batch”");
        nodes.await(
                "the drift", named("wn001").and(row -> row.standing().equals("Drifted: mode is observe, not soft")));
        nodes.await(
                "the managed node", named("wn006").and(row -> !row.source().equals("Default") && row.revision() > 0));
        nodes.await("the count", row -> row.standing().equals("6 of 6 drifted"));

        ui.press("Apply assigned…");
        ui.awaitText("Left out: wn006");
        ui.press("Roll out to 5 nodes");
        ui.awaitText("Watching the changed nodes for another 9 min. Nodes: 1 changed, 4 unchanged, 1 left out.");
        ui.press("Halt");
        ui.awaitText("Rollout halted");
        ui.click("#tab-fleet");
        ui.command("since you last");
        ui.awaitText("Unfinished rollout, from");
        ui.press("Open the rollout");
        ui.filter("group:rack-a");
        ui.rollBack();
        ui.awaitText("Rolled back. Nodes: 5 unchanged, 1 left out.");

        ui.filter("");
        ui.click("#part-nodes");
        ui.file = directory.resolve("out.json");
        ui.command("export “batch” as managed");
        ui.awaitText("with 99-slotwarden.conf");
        assertThat(PolicyFiles.read(ui.file))
                .isEqualTo(PolicyFiles.read(directory.resolve("Batch.json")).withManaged(true));
        assertThat(directory.resolve("99-slotwarden.conf"))
                .content()
                .contains("include ifexist : /run/slotwarden/holds.conf");
    }

    @Test
    void aManagedNodeTakesAnExportOrAnOverride(@TempDir Path directory) {
        nodes.select(named("wn006").and(row -> row.source().equals("Its managed file")));
        ui.click("#policy");
        ui.type("#factor", "3");
        ui.click("#confirm");
        ui.awaitText("No node would change.");
        ui.file = directory.resolve("policy.json");
        ui.click("#export-change");
        ui.press("For wn006");
        ui.awaitText("Saved " + ui.file);
        assertThat(PolicyFiles.read(ui.file))
                .isEqualTo(PolicyJson.read(PolicyKeys.typed(List.of("managed=true", "allowance=128", "factor=3"))));
        ui.click("#override");
        ui.click("#confirm");
        ui.awaitText("Set factor 3");
        ui.click("#part-nodes");
        nodes.select(named("wn006").and(row -> row.source().startsWith("Temporary until")));
        ui.press("Undo");
        ui.awaitText("wn006: factor from 3 to 1");
        ui.answer("Ended early");
        ui.click("#confirm");
        ui.awaitText("Undo the last change · Ended early");
        ui.click("#part-nodes");
        nodes.await("its end", named("wn006").and(row -> row.source().equals("Its managed file")));
    }

    @Test
    void whereNodesDifferAnEditThatIsTakenBackLeavesEachItsOwn() {
        ObjectNode own = PolicyKeys.typed(
                List.of("overrides=[{\"owner\":\"vip\",\"mode\":\"observe\"}]", "htcondor.MEMORY=30G"));
        ui.workspace
                .fleet()
                .askToChange(
                        "wn012",
                        id -> new Request.SetPolicy(id, own, null, false, "other", null, null),
                        PolicyState.class)
                .join();
        nodes.await("the rows", named("wn012"));
        nodes.selectAll(named("wn011").or(named("wn012")));
        ui.click("#policy");
        ui.press("Add an override");
        ui.press("Remove");
        ui.type("#factor", "2");
        ui.click("#section-knobs");
        ui.type("#MEMORY", "5");
        ui.type("#MEMORY", "");
        ui.click("#confirm");
        assertThat(ui.awaitText("wn011, wn012: ").getText()).endsWith(": factor from 1 to 2");
    }
}
