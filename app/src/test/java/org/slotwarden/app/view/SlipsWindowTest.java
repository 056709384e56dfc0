package org.slotwarden.app.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Objects;
import javafx.geometry.Bounds;
import javafx.geometry.Rectangle2D;
import javafx.scene.Node;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Labeled;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.MouseButton;
import javafx.scene.layout.Region;
import javafx.scene.robot.Robot;
import javafx.stage.Screen;
import javafx.stage.Window;
import javafx.stage.WindowEvent;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;
import org.slotwarden.app.rollout.Rollout;
import org.slotwarden.app.rollout.SimulatedPool;
import org.slotwarden.app.rollout.Step;
import org.slotwarden.app.view.tree.Row;
import org.slotwarden.lab.Await;
import org.slotwarden.simulator.model.Workload;

/** What a hurried operator does must change nothing that they did not see and confirm. */
@Timeout(200)
class SlipsWindowTest {
    private static SimulatedPool pool;
    private static Ui ui;

    @BeforeAll
    static void open() throws Exception {
        pool = new SimulatedPool(4);
        pool.nodes
                .get("wn001")
                .kernel()
                .start(Workload.of("alice", 256, 100, 4000).withHangAfterSeconds(0), "1.0");
        pool.nodes.get("wn002").kernel().start(Workload.of("atlas", 512, 300, 4000), "2.0");
        pool.nodes.get("wn003").kernel().start(Workload.of("atlas", 512, 200, 4000), "3.0");
        ui = new Ui(prompter -> pool.open(pool.route()));
        ui.awaitText("4/4 connected");
        ui.awaitText("3 jobs");
    }

    @AfterEach
    void tidy(TestInfo test) throws IOException {
        ui.tidy(test);
        ui.click("#tab-fleet");
        ui.keys(KeyCode.ESCAPE);
    }

    @AfterAll
    static void close() throws Exception {
        ui.close();
    }

    private static void editPolicyOfAtlas() {
        ui.filter("owner:atlas");
        ui.press("Policy for matches…");
        ui.awaitText("Policy of wn002, wn003");
    }

    @Test
    void aDoubleClickOnPreviewAppliesNothing() {
        int rollouts = ui.workspace.rollouts().all().size();
        editPolicyOfAtlas();
        ui.type("#factor", "3");
        ui.click("#confirm");
        // The second click comes at the worst moment: just as the button has become Apply.
        Labeled apply = ui.awaitText("Roll out to 2 nodes");
        Ui.run(() -> {
            apply.setDisable(true);
            apply.setDisable(false);
            new Robot().mouseClick(MouseButton.PRIMARY);
        });
        Await.pause(1500);
        assertThat(ui.workspace.rollouts().all()).hasSize(rollouts);
        assertThat(ui.shows("Roll out to 2 nodes")).isTrue();
    }

    @Test
    void aDoubleClickOnHaltHaltsAndRollingBackAsksFirst() {
        editPolicyOfAtlas();
        ui.type("#factor", "4");
        ui.click("#confirm");
        ui.press("Roll out to 2 nodes");
        ui.awaitText("Nodes: 1 changed, 1 unchanged");

        Ui.run(() -> ui.stage.fireEvent(new WindowEvent(ui.stage, WindowEvent.WINDOW_CLOSE_REQUEST)));
        ui.awaitText("Close the console during a rollout?");
        ui.press("Cancel");

        ui.press("Halt");
        ui.awaitText("Rollout halted");
        Ui.until("the buttons to change", ui.awaitText("Halt")::isDisabled);
        ui.robot.clickOn(MouseButton.PRIMARY);
        ui.robot.clickOn(MouseButton.PRIMARY);
        ui.press("Roll back…");
        ui.awaitText("This takes the change back on 1 node.");
        assertThat(ui.workspace.rollouts().all().get(0).phase()).isEqualTo(Rollout.Phase.HALTED);
        ui.click("#confirm");
        ui.awaitText("Rolled back. Nodes: 2 unchanged");
    }

    @Test
    void enterTakesWhatWasTypedAndNotAStaleCompletion() {
        ui.keys(KeyCode.SLASH);
        ui.robot.write("node:wn00", 5);
        ui.awaitText("node:wn001");
        // The list for the shorter text is still on show when Enter comes.
        Ui.run(() -> {
            TextField filter = ui.find("#filter", TextField.class);
            filter.appendText("3");
            filter.fireEvent(new KeyEvent(KeyEvent.KEY_PRESSED, "", "", KeyCode.ENTER, false, false, false, false));
        });
        ui.awaitText("1 job on 1 node match");
        assertThat(Ui.onUi(() -> ui.find("#filter", TextField.class).getText())).isEqualTo("node:wn003");

        ui.filter("nod:wn004");
        ui.click("#policy");
        ui.awaitText("Correct the filter first");
        assertThat(Ui.onUi(Ui::stages)).hasSize(1);
    }

    @Test
    void escapeAsksBeforeItDiscardsEditsAndThePaneShowsTheEditedNodes() {
        ui.command("go to wn001");
        ui.filter("node:wn002,wn003");
        ui.press("Policy for");
        ui.awaitText("Policy of wn002, wn003");
        Ui.until(
                "the pane",
                () -> ui.find("#details", Region.class).lookupAll(".label").stream()
                        .anyMatch(label -> "wn002, wn003".equals(((Labeled) label).getText())));
        ui.type("#factor", "5");
        ui.click("#factor");
        ui.robot.push(KeyCode.ESCAPE);
        ui.awaitText("Discard your edits?");
        ui.press("Cancel");
        Ui.until("the editor alone", () -> Ui.stages().size() == 2);
        ui.press("Cancel");
        ui.press("Discard");
        Ui.until("the editor to close", () -> Ui.stages().size() == 1);
    }

    @Test
    void theWindowOpensLargeAndADialogLeavesItMaximisedWithItsButtonsInView() {
        assertThat(Ui.onUi(ui.stage::getWidth)).isGreaterThanOrEqualTo(1400);
        Rectangle2D screen = Ui.onUi(() -> Screen.getPrimary().getVisualBounds());
        Ui.run(() -> ui.stage.setMaximized(true));
        Ui.until("the window manager", () -> ui.stage.getWidth() >= screen.getWidth());
        editPolicyOfAtlas();
        ui.type("#factor", "6");
        ui.click("#confirm");
        Labeled confirm = ui.awaitText("Roll out to 2 nodes");
        Ui.until("the button to be in view", () -> {
            Bounds button = confirm.localToScene(confirm.getLayoutBounds());
            return button.getMaxY() <= confirm.getScene().getHeight()
                    && confirm.localToScreen(confirm.getLayoutBounds()).getMaxY() <= screen.getMaxY();
        });
        assertThat(Ui.onUi(() -> ui.stage.isMaximized() && ui.stage.getWidth() >= screen.getWidth()))
                .isTrue();
    }

    @Test
    void anEmptySearchForGrowthSaysWhy() {
        ui.filter("growth>100M");
        ui.awaitText("growth takes up to 20 minutes to measure");
    }

    @Test
    void enterAloneConfirmsNothing() {
        ui.command("go to wn004");
        ui.command("close to new");
        ui.awaitText("Set START to false");
        ui.answer("A slip");
        Labeled confirm = ui.awaitText("Close to new jobs");
        ui.click("#answer");
        ui.robot.push(KeyCode.ENTER);
        Ui.run(() -> confirm.getScene().lookup("#confirm").requestFocus());
        ui.robot.push(KeyCode.ENTER);
        Await.pause(1500);
        assertThat(pool.nodes.get("wn004").condor().takesJobs()).isTrue();

        ui.robot.push(KeyCode.CONTROL, KeyCode.ENTER);
        Await.until("the closure", 30, () -> !pool.nodes.get("wn004").condor().takesJobs());
        ui.awaitText("1 closed");
    }

    @Test
    void aMisspeltOverrideIsPointedOutAndTheFirstNodeCanBeChosen() throws IOException {
        editPolicyOfAtlas();
        ui.press("Add an override");
        ui.type("#override-group", "group_atlsa");
        ui.type("#override-factor", "2");
        ui.click("#section-knobs");
        ui.awaitText("now 2048");
        ui.screenshot("site-values");
        ui.click("#confirm");
        Labeled warning = ui.awaitText("The override for the group group_atlsa matches no job");
        ui.screenshot("unused-override");
        ComboBox<?> first = (ComboBox<?>) Ui.onUi(() -> warning.getScene().lookup("#first-node"));
        assertThat(Ui.<Object>onUi(first::getValue)).isEqualTo("wn002");
        Ui.run(() -> first.getSelectionModel().selectLast());
        ui.click("#confirm");
        ui.awaitText("Nodes: 1 changed, 1 unchanged");
        assertThat(ui.workspace.rollouts().all().get(0).steps(Step.State.SOAKING))
                .extracting(Step::node)
                .containsExactly("wn003");
        ui.rollBack();
        ui.awaitText("Rolled back. Nodes: 2 unchanged");
    }

    @Test
    void whatNeedsAttentionFollowsTheFilterAndReopeningWarnsOfStuckJobs() throws IOException {
        pool.time.skip(40_000);
        ui.awaitEvent("stuck.filesystem", 150);
        ui.awaitText("Needs attention");
        ui.press("Since you last looked");
        ui.awaitText("1 cause still open");
        ui.screenshot("since");
        ui.filter("owner:atlas");
        ui.awaitText("Nothing needs attention");
        ui.filter("");

        ui.command("go to wn001");
        ui.command("close to new");
        ui.answer("NFS");
        Node time = Ui.onUi(() -> Window.getWindows().stream()
                .map(window -> window.getScene().lookup("#closed-for"))
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow());
        Ui.run(() -> ((ComboBox<?>) time).getSelectionModel().select(2));
        ui.awaitText("Reopen it after 4 h");
        ui.screenshot("closed-for");
        ui.click("#confirm");
        ui.awaitText("Closed the node to new jobs for 4 h");
        ui.awaitText("It reopens by itself in 4 h");
        ui.press("Since you last looked");
        ui.awaitText("“NFS”");
        ui.awaitText("Still closed");
        ui.command("go to wn001");
        ui.awaitText("Reopen…");
        ui.command("reopen…");
        ui.awaitText("still stuck on this node");
        ui.click("#confirm");
        ui.awaitText("Reopened the node");
    }

    @Test
    void jobsCanBeListedFlatAndTheTreeCollapsed() throws IOException {
        ui.command("group by nothing");
        ui.tree.awaitRows(
                "three jobs", rows -> rows.size() == 3 && rows.stream().allMatch(row -> row.level() == Row.Level.SLOT));
        ui.screenshot("flat");
        ui.command("group by node");
        ui.tree.await("a slot under its node", row -> row.name().startsWith("slot"));
        ui.press("Collapse all");
        ui.tree.awaitRows("nodes alone", rows -> rows.size() == 5);
    }
}
