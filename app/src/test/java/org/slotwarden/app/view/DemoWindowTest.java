package org.slotwarden.app.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import atlantafx.base.theme.Styles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javafx.application.Application;
import javafx.geometry.Bounds;
import javafx.geometry.Point2D;
import javafx.scene.control.Labeled;
import javafx.scene.control.Slider;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.MouseButton;
import javafx.scene.layout.Region;
import javafx.stage.Popup;
import javafx.stage.Window;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slotwarden.app.demo.Demo;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.app.past.OwnerUse;
import org.slotwarden.app.view.overview.HeatMap;
import org.slotwarden.app.view.tree.Row;
import org.slotwarden.core.sizing.Advice;
import org.slotwarden.lab.Await;
import org.slotwarden.simulator.DemoFleet;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.ModelSchedd;
import org.slotwarden.simulator.model.Workload;

/** An operator's flows, in one window on one demo fleet. They run in the order in which the demo's incidents happen. */
@Timeout(200)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DemoWindowTest {
    private static DemoFleet simulation;
    private static ModelJob overrunning;
    private static Ui ui;

    @BeforeAll
    static void open() throws Exception {
        simulation = DemoFleet.start();
        overrunning = simulation.nodes().get(9).kernel().start(Workload.of("alice", 1024, 1500, 2000), "9000.0");
        simulation
                .nodes()
                .get(1)
                .kernel()
                .start(new Workload("=cmd|\u001b[2J", "g", "job", 512, 100, 0, 0, 500, 3600, -1), "9001.0");
        ui = new Ui(prompter -> Demo.open(simulation, "tester"));
        ui.awaitText("these nodes are simulated");
        ui.awaitText("13/13 connected");
    }

    @AfterEach
    void tidy(TestInfo test) throws IOException {
        ui.tidy(test);
        ui.click("#tab-fleet");
        Ui.until("the feed", () -> ui.find("#search", TextField.class) != null);
        Ui.run(() -> ui.find("#search", TextField.class).clear());
    }

    @AfterAll
    static void close() throws Exception {
        ui.close();
    }

    private static Predicate<Row> named(String name) {
        return row -> row.name().equals(name);
    }

    private static Predicate<Row> job(String id) {
        return row -> row.job().equals(id);
    }

    private static List<Row> slots(List<Row> rows) {
        return rows.stream().filter(row -> row.level() == Row.Level.SLOT).toList();
    }

    @Test
    @Order(1)
    void aCriticalIncidentNotifiesAndIsNotCountedOnceSilenced() {
        assertThat(ui.awaitNotification()).matches("● .* on (wn0\\d\\d|submit01)");
        assertThat(Ui.onUi(() -> {
                    Region feed = ui.find("#feed", Region.class);
                    double right = feed.localToScreen(feed.getLayoutBounds()).getMaxX();
                    return Window.getWindows().stream()
                            .filter(Popup.class::isInstance)
                            .map(popup -> popup.getX() - right)
                            .toList();
                }))
                .as("how far the notification is from the feed")
                .isNotEmpty()
                .allMatch(pixels -> pixels >= 0);
        ui.keys(KeyCode.SHIFT, KeyCode.SLASH);
        ui.awaitText("Go back a minute");
        ui.keys(KeyCode.ESCAPE);
        Await.until("Escape to close the sheet despite the notification", 20, () -> !ui.shows("Go back a minute"));
        FeedEntry kill = ui.awaitEvent("oom.node", 30);
        ui.click("#tab-incidents");
        ui.feed.select(row -> row.entries().contains(kill));
        ui.keys(KeyCode.S);
        ui.answer("soon");
        ui.click("#confirm");
        ui.awaitText("the time is \"soon\"; expected a time");
        ui.answer("1,5 Hours");
        ui.click("#confirm");
        ui.awaitText("Silenced in this console until");
        assertThat(ui.workspace
                                .silences()
                                .of(kill.cause(), "wn009")
                                .orElseThrow()
                                .untilMillis()
                        - simulation.time().millis())
                .isBetween(5_300_000L, 5_400_000L);
        ui.feed.await("its state", row -> row.state().equals("silenced"));
        ui.press("End the silence");
        ui.feed.awaitRows(
                "its end", rows -> rows.stream().noneMatch(row -> row.state().equals("silenced")));
    }

    @Test
    @Order(2)
    void aPilotOpensDownToItsProcessesAndStaysSoThroughUpdates() {
        Predicate<Row> pilot = row -> row.owner().equals("grid");
        ui.tree.setOpen(pilot, true);
        assertThat(ui.tree.await(
                        "a payload that has grown",
                        named("payload2").and(row -> row.used().equals("1.4 GiB"))))
                .extracting(Row::level, Row::limit)
                .containsExactly(Row.Level.SUB_CGROUP, "2.0 GiB");
        assertThat(Ui.onUi(() -> ui.tree.view().lookupAll(".memory-bar .private")))
                .as("the bars")
                .anyMatch(part -> part.getLayoutBounds().getWidth() > 20);
        ui.tree.setOpen(named("payload2"), true);
        ui.tree.select(named("payload"));
        String pid = ui.tree.selection().get(0).job();
        simulation
                .nodes()
                .get(0)
                .kernel()
                .start(Workload.of("bob", 512, 100, 500).withSeconds(14), "9002.0");
        ui.tree.await("a new job", job("9002.0"));
        simulation.time().skip(14_000);
        ui.tree.awaitRows("its end", rows -> rows.stream().noneMatch(job("9002.0")));
        assertThat(ui.tree.selection()).extracting(Row::job).containsExactly(pid);
        ui.tree.setOpen(pilot, false);
    }

    @Test
    @Order(3)
    void theTreeRegroupsSortsAndChoosesItsColumnsByKeyboard() {
        ui.command("group by owner");
        ui.tree.await("an owner", named("genomics@example.org"));
        ui.keys(KeyCode.G);
        ui.tree.setOpen(named("group_biology"), true);
        ui.command("sort by used");
        ui.tree.awaitRows("the largest first", rows -> {
            List<Long> used =
                    slots(rows).stream().map(row -> row.figures().usedBytes()).toList();
            return used.size() > 3
                    && used.equals(used.stream()
                            .sorted(Comparator.nullsLast(Comparator.reverseOrder()))
                            .toList());
        });
        assertThat(slots(ui.tree.rows()))
                .allMatch(row -> row.owner().equals("genomics") && row.name().matches("wn0\\d\\d slot1_\\d+"));
        ui.command("group by schedd");
        ui.tree.await("the schedd", row -> row.name().startsWith("submit"));
        ui.command("show column swap");
        Ui.until(
                "the column",
                () -> ui.tree.view().getVisibleLeafColumns().stream()
                        .anyMatch(column -> column.getText().equals("Swap")));
        ui.command("hide column swap");
        ui.command("sort by name");
        ui.command("group by node");
        ui.tree.awaitRows(
                "the groups",
                rows -> rows.get(0).name().equals("rack-a (6)")
                        && rows.get(1).name().equals("wn001"));
    }

    @Test
    @Order(4)
    void theFilterCompletesSearchesClosedNodesAndIsSaved() {
        ui.tree.setOpen(named("wn010"), false);
        ui.keys(KeyCode.SLASH);
        ui.robot.write("owner:ali", 5);
        ui.awaitText("owner:alice");
        ui.robot.push(KeyCode.TAB);
        ui.robot.write("used>90%", 5);
        ui.awaitText("1 job on 1 node match");
        ui.tree.awaitRows(
                "the match", rows -> rows.size() == 3 && rows.get(2).job().equals("9000.0"));
        ui.command("save this filter");
        ui.answer("Greedy");
        ui.click("#confirm");
        ui.filter("ownr:x");
        ui.awaitText("there is no term \"ownr\"");
        ui.filter("nothing-has-this");
        ui.awaitText("Nothing that runs now matches");
        ui.keys(KeyCode.ESCAPE);
        ui.tree.await("the whole tree", named("wn001"));
        assertThat(ui.tree.rows()).as("closed, as before the filter").noneMatch(job("9000.0"));
        ui.tree.setOpen(named("wn010"), true);
        ui.click("#saved-filters");
        ui.press("Filter: Greedy");
        ui.awaitText("1 job on 1 node match");
    }

    @Test
    @Order(5)
    void aTileLeadsToANodeAndAJobsChartIsReadAndZoomed() {
        ui.keys(KeyCode.DIGIT1);
        Point2D tile = Ui.await("the tile", () -> {
            HeatMap map = ui.find("#map", HeatMap.class);
            return map.placeOf("wn003").map(place -> map.localToScreen(place.getMinX() + 20, place.getMinY() + 20));
        });
        ui.pointAt(tile);
        ui.awaitText("wn003: memory ");
        ui.clickAt(tile, MouseButton.PRIMARY);
        ui.awaitText("cvmfs.service");
        ui.click("#tab-fleet");

        ui.tree.select(job("9000.0"));
        ui.awaitText("Job 9000.0");
        ui.awaitText("Point at it for figures");
        Bounds chart = Ui.onUi(() -> ui.find("#chart", Region.class)
                .localToScreen(ui.find("#chart", Region.class).getLayoutBounds()));
        ui.pointAt(new Point2D(chart.getMaxX() - 20, chart.getCenterY()));
        ui.awaitText("private 1.5 GiB, shared 0 MiB, swap 0 MiB, cache 0 MiB");
        assertThat(ui.shows("Show whole")).isFalse();
        ui.robot.press(MouseButton.PRIMARY);
        ui.pointAt(new Point2D(chart.getMaxX() - 90, chart.getCenterY()));
        ui.robot.release(MouseButton.PRIMARY);
        ui.press("Show whole");
        assertThat(ui.shows("Show whole")).isFalse();
    }

    @Test
    @Order(6)
    void ownersShowWhoOverrunsAndWhoOverAsks(@TempDir Path directory) {
        UiTable<OwnerUse> owners = new UiTable<>(ui, "#owners");
        ui.click("#tab-capacity");
        ui.press("Owners");
        assertThat(owners.await("alice", use -> use.owner().startsWith("alice")))
                .isEqualTo(new OwnerUse("alice@example.org", 1, GIB, 1500 * MIB, 0, 1));
        assertThat(owners.await("imaging", use -> use.owner().startsWith("imaging"))
                        .overAsks())
                .isTrue();
        assertThat(owners.rows()).noneMatch(use -> use.owner().startsWith("bob"));
        ui.press("Last 24 hours");
        ui.awaitText("Each job's peak, on 13 of 13 nodes");
        assertThat(owners.await("a job that has ended", use -> use.owner().startsWith("bob"))
                        .usedBytes())
                .isEqualTo(100 * MIB);
        simulation.nodes().get(2).kernel().start(Workload.of("latecomer", 256, 100, 4000), "9002.0");
        owners.await(
                "a job that began after the period was chosen",
                use -> use.owner().startsWith("latecomer"));
        ui.file = directory.resolve("owners.csv");
        ui.keys(KeyCode.CONTROL, KeyCode.E);
        ui.awaitText("owners.csv");
        assertThat(ui.file).content().contains("latecomer");
        owners.select(use -> use.owner().startsWith("grid"));
        ui.keys(KeyCode.ENTER);
        ui.tree.awaitRows(
                "its jobs alone",
                rows -> rows.stream()
                        .filter(row -> row.level() == Row.Level.SLOT)
                        .map(Row::owner)
                        .distinct()
                        .toList()
                        .equals(List.of("grid")));
    }

    @Test
    @Order(6)
    void capacityAnswersUnderTheFilterAndHasANoteToCopy() {
        ui.click("#tab-capacity");
        ui.filter("");
        ui.press("Summary");
        ui.awaitText("Yes: the share never used fell");
        ui.awaitText("on 13 of 13 nodes");
        ui.press("Advice");
        UiTable<Advice> advice = new UiTable<>(ui, "#advice");
        advice.select(one -> "skim".equals(one.peaks().name()));
        ui.press("Copy note for the owner");
        assertThat(Ui.clipboard()).contains("skim (analysis)", "retry_request_memory = ", "periodic_release = ");
        ui.filter("acct:group_astronomy");
        advice.awaitRows(
                "one class",
                rows -> rows.size() == 1 && "stack".equals(rows.get(0).peaks().name()));
        ui.filter("");
    }

    @Test
    @Order(7)
    void aModeChangeHoldsAJobWhoseFateIsThenFoundByItsId() {
        ui.tree.select(job("9000.0"));
        ui.click("#policy");
        ui.click("#mode-hard");
        ui.click("#confirm");
        ui.awaitText(" on wn010: 1,500 MiB of 1,024 MiB");
        ui.click("#confirm");
        ui.awaitText("4 in hard mode");
        simulation.time().skip(5000);
        assertThat(overrunning.fate())
                .as("spared, as a job that was already running")
                .isNull();

        ui.click("#tab-fleet");
        ui.keys(KeyCode.P);
        ui.click("#policy");
        ui.click("#mode-hard");
        ui.click("#confirm");
        ui.click("#cover-running");
        ui.awaitText("Apply and hold");
        ui.click("#confirm");
        Await.until("the hold", 60, () -> overrunning.fate() != null);
        assertThat(overrunning.fate()).startsWith("held: Used 1,500 MiB");
        ui.click("#tab-fleet");
        ui.awaitText("Paused, with");
        assertThat(ui.events()).noneMatch(entry -> entry.finding().kind().equals("action.hold"));
        ui.click("#pause");
        assertThat(ui.awaitEvent("action.hold", 30).node()).isEqualTo("wn010");

        ui.click("#tab-fleet");
        ui.tree.awaitRows("its row to go", rows -> rows.stream().noneMatch(job("9000.0")));
        ui.filter("9000.0");
        ui.awaitText("Held by Slotwarden · from submit");
        ui.awaitText("Its peak was 1.5 GiB of 1.0 GiB provisioned");
        ui.press("Node at that time");
        ui.awaitText("wn010 as it was at");
        assertThat(ui.tree.await("the job, as it was", job("9000.0")).used()).isEqualTo("1.5 GiB");
        ui.awaitText("These are off: this is the past");
        ui.press("Back to now");
        ui.awaitText("Nothing that runs now matches");
    }

    @Test
    @Order(8)
    void theSliderTakesANodeBackToBeforeItsKill() {
        String victim = ui.awaitEvent("oom.node", 5).finding().jobId();
        ui.tree.select(named("wn009"));
        assertThat(ui.tree.rows()).noneMatch(job(victim));
        double days =
                (simulation.time().millis() - ui.awaitEvent("oom.node", 5).happenedMillis() + 3000) / 86_400_000.0;
        ui.awaitText("Drag back in time");
        Ui.run(() -> ui.find("#time", Slider.class).setValue(-Math.cbrt(days)));
        ui.tree.await("the victim", job(victim));
        assertThat(ui.tree.rows()).allMatch(row -> row.nodes().equals(List.of("wn009")));
        Ui.run(() -> ui.find("#time", Slider.class).setValue(-0.9));
        ui.awaitText("its agent has no record of that time");
        ui.keys(KeyCode.ESCAPE);
        ui.tree.await("the present", named("wn001"));
    }

    @Test
    @Order(9)
    void oneDeadServerIsOneRowThatOpensAndIsAcknowledgedAtOnce() {
        simulation.time().skip(30_000);
        ui.click("#tab-incidents");
        Ui.run(() -> ui.find("#search", TextField.class).setText("nfs01"));
        ui.feed.awaitRows(
                "the episode alone",
                rows -> rows.size() == 1
                        && rows.get(0).where().equals("3 nodes")
                        && rows.get(0).entries().size() == 4);
        assertThat(ui.feed.rows().get(0).text()).contains("all with server nfs01.example.org");
        ui.feed.setOpen(row -> row.entries().size() == 4, true);
        ui.feed.click(row -> row.where().startsWith("wn004"), MouseButton.SECONDARY);
        ui.press("Acknowledge…");
        ui.awaitText("Acknowledge “Stuck: file system in slot1_7” on wn004?");
        ui.press("Cancel");
        ui.feed.select(row -> row.entries().size() == 4);
        ui.press("Acknowledge all 4");
        ui.answer("storage is on it");
        ui.click("#confirm");
        ui.feed.awaitRows(
                "the notes",
                rows -> rows.stream()
                                .filter(row ->
                                        row.state().equals("seen") && row.text().contains("storage is on it"))
                                .count()
                        == 4);
        ui.feed.select(row -> row.where().startsWith("wn006"));
        ui.keys(KeyCode.ENTER);
        Await.until(
                "its run",
                30,
                () -> Ui.onUi(() -> ui.tree.view() != null)
                        && ui.tree.selection().stream()
                                .anyMatch(row -> row.node().equals("wn006")
                                        && row.state().equals("Stuck: file system")));
        ui.keys(KeyCode.RIGHT);
        ui.tree.await("the stuck process", row -> row.state().contains("rpc_wait_bit_killable"));
        Ui.run(() -> ui.find("#search", TextField.class).clear());
        ui.filter("state:D kind:stuck.filesystem -owner:grid");
        ui.awaitText("3 jobs on 3 nodes match");
    }

    @Test
    @Order(10)
    void anIncidentsPageHasItsNeighboursItsRemedyAndItsMarkdown() {
        steadySquid();
        ui.click("#tab-incidents");
        ui.filter("kind:oom.node");
        ui.feed.awaitRows("the kill alone", rows -> rows.size() == 1);
        ui.feed.select(row -> true);
        ui.awaitText("THE NODE AROUND THAT MOMENT");
        ui.awaitText("ITS NEIGHBOURS THEN");
        ui.press("Copy note for the owner");
        assertThat(Ui.clipboard()).contains("the node as a whole ran out of memory");
        ui.press("Acknowledge…");
        ui.answer("[squid](http://x) again");
        ui.click("#confirm");
        ui.awaitText("Acknowledged by demo (on behalf of tester): [squid](http://x) again");
        ui.press("Add a note…");
        ui.answer("Told the proxy's admins");
        ui.click("#confirm");
        assertThat(ui.awaitText("Note by demo (on behalf of tester): Told the proxy's admins")
                        .getText()
                        .lines())
                .hasSize(2)
                .allMatch(line -> line.matches("\\d{4}-\\d\\d-\\d\\d.*"));
        ui.awaitText("Services took memory that jobs had been promised.");
        ui.press("Copy as Markdown");
        assertThat(Ui.clipboard())
                .contains("## OOM: node", "| squid.service | 20.0 GiB |", "## Evidence", "`[squid](http://x)` again");
        steadySquid();
        ui.press("Reserve ");
        ui.awaitText("It needs a startd restart on wn009");
        ui.click("#restart");
        ui.awaitText("At most 1 node at a time");
        ui.click("#confirm");
        Await.until("the drain", 30, () -> !simulation.nodes().get(8).condor().takesJobs());
    }

    @Test
    @Order(11)
    void whatAJobChoseStaysTextInExportsAndCopies(@TempDir Path directory) throws IOException {
        ui.filter("node:wn002 job:9001");
        ui.tree.awaitRows("the job", rows -> rows.size() == 3);
        ui.file = directory.resolve("fleet.csv");
        ui.keys(KeyCode.CONTROL, KeyCode.E);
        ui.awaitText("Saved ");
        assertThat(Files.readAllLines(ui.file))
                .hasSize(3)
                .last()
                .asString()
                .matches("slot,wn002,,slot1_\\d+,9001.0,'=cmd\\|\\\\x1b\\[2J,20,100,512,0,0,g,submit[^,]*,,,.*");
        ui.tree.click(job("9001.0"), MouseButton.SECONDARY);
        ui.press("Copy cell");
        assertThat(Ui.clipboard()).matches("slot1_\\d+");
        ui.keys(KeyCode.CONTROL, KeyCode.C);
        assertThat(Ui.clipboard()).contains("\t9001.0\t'=cmd|\\x1b[2J\t");
        ui.file = directory.resolve("missing/fleet.csv");
        ui.keys(KeyCode.CONTROL, KeyCode.E);
        ui.awaitText("no such file or directory");
    }

    @Test
    @Order(12)
    void aCaptureOpensBesideTheFleetAndChangesNothing(@TempDir Path directory) throws IOException {
        ui.file = Files.writeString(directory.resolve("notes.txt"), "not a capture");
        ui.keys(KeyCode.CONTROL, KeyCode.O);
        ui.awaitText("not a whole .tar.gz capture");
        ui.file = SampleCapture.in(directory.resolve("night"));
        ui.keys(KeyCode.CONTROL, KeyCode.O);
        ui.tree.select(job("77.0"));
        assertThat(ui.tree.selection().get(0))
                .extracting(Row::node, Row::used, Row::state)
                .containsExactly("wn777 in night", "300 MiB", "Over its limit");
        ui.awaitText("These are off: this is a capture");
        ui.command("remove from the fleet");
        ui.click("#confirm");
        ui.tree.awaitRows("it to go", rows -> rows.stream().noneMatch(job("77.0")));
    }

    @Test
    @Order(13)
    void buttonsSayWhyTheyAreOffAndTheSheetListsTheKeys() {
        ui.tree.select(job("9001.0"));
        ui.command("read-only on");
        ui.awaitText("These are off: the read-only switch is on");
        assertThat(ui.awaitText("Hold…").isDisabled()).isTrue();
        ui.click("#policy");
        ui.click("#mode-hard");
        ui.click("#confirm");
        ui.awaitText("Left out: wn002");
        ui.press("Cancel");
        ui.press("Discard");
        ui.command("read-only off");

        NodeState real = ui.workspace.fleet().node("wn002").orElseThrow();
        ui.workspace
                .fleet()
                .addUnlinked(new NodeState(
                        "watched", "other", NodeState.Origin.LIVE, true, false, false, null, 1, real.roster(), null));
        ui.tree.select(job("9001.0").and(row -> row.node().equals("watched")));
        ui.awaitText("These are off: you may only watch it");
        ui.workspace.fleet().remove("watched");

        ui.keys(KeyCode.SHIFT, KeyCode.SLASH);
        ui.awaitText("Go back a minute");
        ui.keys(KeyCode.ESCAPE);
        Await.until("the sheet to close", 20, () -> !ui.shows("Go back a minute"));
        ui.keys(KeyCode.T);
        Ui.until("the dark theme", () -> Application.getUserAgentStylesheet().contains("dark"));
        assertThat(Ui.onUi(() -> ui.stage.getScene().getRoot().lookupAll("*").stream()
                        .filter(node -> node.isFocusTraversable()
                                && !(node instanceof Labeled label
                                        && !label.getText().isEmpty())
                                && node.getAccessibleText() == null)
                        .toList()))
                .as("controls with no accessible name")
                .isEmpty();
    }

    @Test
    @Order(14)
    void aFloodIsClearedFromItsCard() {
        ModelSchedd schedd = simulation.nodes().get(12).schedd();
        ui.command("go to submit01");
        ui.awaitText("Held job flood");
        ui.awaitText("Query workers");
        ui.awaitText("HELD JOBS");
        Ui.run(() -> ui.find("#chart", Region.class)
                .fireEvent(new KeyEvent(KeyEvent.KEY_PRESSED, "", "", KeyCode.LEFT, false, false, false, false)));
        ui.awaitText("  14,040 held jobs");
        ui.press("Held jobs…");
        ui.robot.clickOn(ui.awaitText("reads.fq"));
        ui.press("Stop this owner…");
        ui.awaitText("Take no new jobs from genomics on submit01?");
        ui.click("#confirm");
        Await.until(
                "the refusal",
                30,
                () -> simulation
                        .nodes()
                        .get(12)
                        .condor()
                        .config()
                        .text("SUBMIT_REQUIREMENT_SLOTWARDEN")
                        .contains("\"genomics\""));
        ui.awaitText("Owner cannot submit");
        assertThat(ui.workspace
                        .fleet()
                        .node("submit01")
                        .orElseThrow()
                        .roster()
                        .health()
                        .temporaryUntilMillis())
                .isCloseTo(simulation.time().millis() + 86_400_000, within(120_000L));
        assertThat(ui.awaitText("Remove…").getStyleClass()).contains(Styles.DANGER);
        ui.press("Remove…");
        ui.awaitText("cannot be brought back");
        ui.click("#confirm");
        ui.awaitText("Removing the held jobs of genomics");
        ui.click("#stop-or-resume");
        ui.awaitText("Stopped removing");
        assertThat(schedd.heldJobs()).isBetween(1000, 14_000);
        ui.press("Resume");
        ui.awaitText("Finished removing the held jobs of genomics: 14,000 of 14,000");
        assertThat(schedd.heldJobs()).isEqualTo(40);
        assertThat(ui.shows("Owner cannot submit")).as("with the flood gone").isTrue();
    }

    @Test
    @Order(15)
    void otherIncidentsAreFixedFromTheirCardsAndNodesAreClosed() {
        ui.tree.select(row -> row.name().equals("wn012") && row.state().contains("No slot cgroups"));
        ui.awaitText("which is healthy: BASE_CGROUP is \"\" here and \"htcondor\" there");
        ui.tree.select(row -> row.state().equals("Stuck: OOM wait") && row.level() == Row.Level.SLOT);
        ui.press("Release it…");
        ui.awaitText("the kernel will kill it");
        ui.click("#confirm");
        ui.awaitText("After the fix, “Stuck: OOM wait”");

        ui.tree.selectAll(named("wn001").or(named("wn002")));
        ui.tree.click(named("wn001"), MouseButton.SECONDARY);
        ui.press("Close to new jobs…");
        ui.awaitText("What will happen on wn001");
        ui.answer("new disks");
        ui.click("#confirm");
        ui.filter("state:closed -node:wn003");
        ui.awaitText("on 2 nodes match");
        assertThat(Stream.of(0, 1, 3).map(simulation.nodes()::get))
                .extracting(node -> node.condor().takesJobs())
                .containsExactly(false, false, true);
    }

    /**
     * A spike gets a cap and not a reserve. At over a third of its peak, squid has had no spike, however long it stays
     * at this size.
     */
    private static void steadySquid() {
        simulation.nodes().get(8).kernel().setService("squid.service", 7L << 30);
    }
}
