package org.slotwarden.app.view;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javafx.scene.control.DatePicker;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.Region;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;
import org.slotwarden.app.demo.Demo;
import org.slotwarden.app.history.Metric;
import org.slotwarden.app.report.ReportJson;
import org.slotwarden.app.report.ReportSums;
import org.slotwarden.protocol.model.CapacityDay;

/** What a new user sees of the demo. */
@Timeout(200)
class OverviewWindowTest {
    private static Ui ui;

    @BeforeAll
    static void open() throws Exception {
        ui = Ui.withDefaults(prompter -> Demo.open("tester"));
        ui.awaitText("Nodes (13)");
    }

    @AfterEach
    void tidy(TestInfo test) throws IOException {
        ui.tidy(test);
        ui.click("#tab-overview");
    }

    @AfterAll
    static void close() throws Exception {
        ui.close();
    }

    private static List<Double> figuresOf(String change) {
        return Stream.of(change.split(" → ", -1)).map(Double::valueOf).toList();
    }

    @Test
    void theWorstCauseLeadsToACardWhoseEvidenceIsFolded() {
        assertThat(Ui.onUi(() -> ui.find("#details", Region.class))).isNull();
        assertThat(Ui.onUi(() -> ui.find("#feed", Region.class))).isNull();
        ui.robot.clickOn(ui.awaitText("Held job flood"));
        ui.awaitText("Held jobs…");
        assertThat(ui.shows("Details ▴")).isFalse();
        ui.press("Details ▾");
        ui.awaitText("Details ▴");
        ui.keys(KeyCode.ESCAPE);
        Ui.until("the pane to close", () -> ui.find("#details", Region.class) == null);
    }

    @Test
    void aDrainingNodeIsListedAndSaysSo() {
        ui.press("Draining: wn012");
        ui.tree.select(row -> row.name().equals("wn012"));
        ui.awaitText("It takes no new jobs, and waits for its");
        assertThat(ui.shows("Restart the startd")).isFalse();
    }

    @Test
    void killsFellAfterEnforcementBegan() {
        Matcher kills = Pattern.compile("mode from observe to hard, on 3 nodes. Kills a day there: (.*?)\\. Holds")
                .matcher(ui.awaitText("on 3 nodes. Kills a day there").getText());
        assertThat(kills.find()).isTrue();
        List<Double> perDay = figuresOf(kills.group(1));
        assertThat(perDay.get(1)).isLessThan(perDay.get(0) / 5);

        ui.click("#last-change");
        ui.awaitText("Before and after mode from observe to hard");
        ui.awaitText(kills.group(1));
        ui.filter("node:wn004");
        ui.awaitText("Per day on the 1 changed node, over 11 days on each side");
    }

    @Test
    void theHistoryPageAndTheReportGiveTheSameFigures() throws IOException {
        LocalDate last = LocalDate.now(ZoneOffset.UTC).minusDays(10);
        LocalDate first = last.minusDays(14);
        ui.click("#tab-history");
        Ui.run(() -> {
            ui.find("#from", DatePicker.class).setValue(first);
            ui.find("#to", DatePicker.class).setValue(last);
        });
        ui.awaitText("From " + first + " to " + last + " (UTC), on 13 nodes");

        ReportSums sums = new ReportSums(
                first.toEpochDay() * CapacityDay.MILLIS,
                (last.toEpochDay() + 1) * CapacityDay.MILLIS - 1,
                System.currentTimeMillis());
        JsonNode total = ReportJson.of(
                        sums.result(sums.ask(ui.workspace.fleet()).await(), List.of()))
                .at("/history/total");
        assertThat(total.get("hangs").asInt()).isEqualTo(18);
        assertThat(total.get("closedHours").asInt()).isEqualTo(12);
        for (Metric metric : List.of(Metric.JOBS, Metric.KILLS, Metric.HOLDS, Metric.HANGS, Metric.CLOSED))
            ui.awaitText(metric.text(total.get(metric.key()).asDouble()) + " in all");
        ui.press("Last 30 days");
    }

    @Test
    void capacityCountsTheNodesUnderTheFilter() {
        ui.click("#tab-capacity");
        ui.filter("group:rack-a");
        ui.awaitText("on 6 of 6 nodes");
    }
}
