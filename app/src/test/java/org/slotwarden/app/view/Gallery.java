package org.slotwarden.app.view;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javafx.scene.input.KeyCode;
import javafx.scene.robot.Robot;
import org.junit.jupiter.api.Test;
import org.slotwarden.app.demo.Demo;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.app.view.policy.PolicyRow;
import org.slotwarden.app.view.tree.Row;
import org.slotwarden.lab.Await;
import org.slotwarden.lab.Host;

/** {@code from-source screenshots}: saves every view, light and dark and in two sizes, and renews the manual's pictures. */
class Gallery {
    private static final Map<String, String> IN_DOCS = Map.of(
            "overview-light-1280",
            "overview.png",
            "history-light-1280",
            "history.png",
            "slot-light-1280",
            "console.png",
            "incident-dark-1280",
            "incident.png",
            "editor-light",
            "policy.png",
            "job-light-1280",
            "job.png",
            "episode-light-1280",
            "hang.png",
            "preview-light",
            "preview.png",
            "capacity-summary-light-1280",
            "capacity.png");

    @Test
    void everyView() throws Exception {
        try (Ui ui = Ui.withDefaults(prompter -> Demo.open("operator"))) {
            ui.awaitNotification();
            Await.pause(1000);
            Ui.save(Ui.onUi(() -> new Robot().getScreenCapture(null, 0, 0, 1920, 1200)), "notification");
            ui.click("#tab-fleet");
            ui.feed.await(
                    "the dead server",
                    row -> row.where().equals("3 nodes") && row.title().startsWith("Stuck"));
            for (String theme : List.of("light", "dark")) {
                for (int[] size : List.of(new int[] {1280, 720}, new int[] {1920, 1080})) {
                    Ui.run(() -> {
                        ui.stage.setX(0);
                        ui.stage.setY(0);
                        ui.stage.setWidth(size[0]);
                        ui.stage.setHeight(size[1]);
                    });
                    views(ui, "-" + theme + "-" + size[0]);
                }
                dialogs(ui, "-" + theme);
                policy(ui, "-" + theme);
                ui.command("theme");
            }
        }
    }

    @Test
    void rarerVerdicts() throws Exception {
        try (Ui ui = new Ui(prompter -> Demo.open("operator"))) {
            Ui.run(() -> {
                ui.stage.setWidth(1280);
                ui.stage.setHeight(720);
            });
            ui.awaitEvent("stuck.gpu", 90);
            ui.keys(KeyCode.DIGIT3);
            for (String kind : List.of("oom.numa", "oom.userspace", "stuck.gpu")) {
                ui.awaitEvent(kind, 90);
                ui.feed.select(row -> row.entries().stream()
                        .anyMatch(entry -> entry.finding().kind().equals(kind)));
                save(ui, kind);
            }
            ui.command("go to wn001");
            ui.press("Abort the connection…");
            save(ui, "abort-fuse");
            ui.press("Cancel");
            Await.pause(40_000);
            ui.command("go to wn009");
            save(ui, "spike");
        }
    }

    private static void save(Ui ui, String name) throws IOException {
        Await.pause(900);
        Path saved = ui.screenshot(name);
        if (IN_DOCS.containsKey(name))
            Files.copy(
                    saved,
                    Host.checkout().resolve("docs").resolve(IN_DOCS.get(name)),
                    StandardCopyOption.REPLACE_EXISTING);
    }

    private static void views(Ui ui, String look) throws IOException {
        ui.click("#tab-overview");
        ui.awaitText("Kills a day there");
        save(ui, "overview" + look);
        ui.command("since you last");
        ui.awaitText("still open");
        save(ui, "handover" + look);
        ui.click("#tab-history");
        ui.awaitText("Before and after");
        save(ui, "history" + look);
        ui.command("go to wn001");
        ui.tree.setOpen(row -> row.owner().equals("grid"), true);
        ui.tree.await("the payloads", row -> row.level() == Row.Level.SUB_CGROUP);
        ui.keys(KeyCode.ESCAPE);
        save(ui, "fleet" + look);
        ui.command("go to wn007");
        ui.tree.select(row -> row.node().equals("wn007")
                && row.level() == Row.Level.SLOT
                && row.state().equals("Over its limit"));
        save(ui, "slot" + look);
        ui.command("go to wn003");
        save(ui, "node" + look);
        ui.keys(KeyCode.OPEN_BRACKET);
        save(ui, "past" + look);
        ui.command("go to submit01");
        save(ui, "schedd" + look);
        ui.click("#tab-policy");
        save(ui, "policy" + look);
        ui.click("#tab-capacity");
        for (String section : List.of("Summary", "Advice", "Owners")) {
            ui.press(section);
            save(ui, "capacity-" + section.toLowerCase(Locale.ROOT) + look);
        }
        ui.keys(KeyCode.DIGIT3);
        ui.feed.setOpen(row -> row.where().equals("3 nodes") && row.title().startsWith("Stuck"), true);
        save(ui, "episode" + look);
        FeedEntry kill = ui.workspace.incidents().of("wn009").stream()
                .filter(entry -> entry.finding().kind().equals("oom.node"))
                .reduce((later, earlier) -> earlier)
                .orElseThrow();
        ui.feed.select(row -> row.entries().contains(kill));
        save(ui, "incident" + look);
        ui.keys(KeyCode.DIGIT2);
        ui.filter(kill.finding().jobId());
        ui.awaitText("Killed by the kernel");
        save(ui, "job" + look);
        ui.filter("");
        ui.keys(KeyCode.CONTROL, KeyCode.K);
        save(ui, "palette" + look);
        ui.keys(KeyCode.ESCAPE);
        ui.keys(KeyCode.SHIFT, KeyCode.SLASH);
        save(ui, "keys" + look);
        ui.keys(KeyCode.ESCAPE);
    }

    private static void dialogs(Ui ui, String look) throws IOException {
        ui.keys(KeyCode.SLASH);
        ui.robot.write("kind:", 5);
        Await.pause(900);
        Ui.save(Ui.onUi(() -> new Robot().getScreenCapture(null, 0, 0, 1280, 500)), "completion" + look);
        ui.robot.push(KeyCode.ESCAPE);
        ui.filter("");
        ui.command("go to wn007");

        ui.command("close to new");
        save(ui, "fix" + look);
        ui.press("Cancel");
        ui.command("go to submit01");
        ui.press("Held jobs…");
        save(ui, "held" + look);
        ui.press("Close");
    }

    private static void policy(Ui ui, String look) throws IOException {
        Ui.run(() -> {
            ui.stage.setWidth(1280);
            ui.stage.setHeight(800);
        });
        UiTable<PolicyRow> nodes = new UiTable<>(ui, "#policies");
        ui.click("#tab-policy");
        ui.click("#part-nodes");
        ui.command("new named policy…");
        ui.answer("Batch" + look);
        ui.press("Share the node");
        save(ui, "named" + look);
        ui.press("Save");
        nodes.select(row -> row.name().equals("rack-a"));
        ui.command("assign “batch" + look);
        save(ui, "policies" + look);
        nodes.selectAll(row -> row.group() && row.name().startsWith("rack"));
        ui.click("#policy");
        ui.press("Lenient");
        save(ui, "editor" + look);
        ui.press("Add an override");
        ui.type("#factor", "0.5");
        save(ui, "editor-errors" + look);
        ui.type("#override-owner", "grid");
        ui.press("Strict");
        ui.click("#section-node");
        save(ui, "editor-node" + look);
        ui.click("#section-closing");
        save(ui, "editor-sick" + look);
        ui.click("#section-knobs");
        ui.type("#RESERVED_MEMORY", "3g");
        save(ui, "editor-knobs" + look);
        ui.click("#confirm");
        ui.click("#restart");
        save(ui, "preview" + look);
        ui.click("#restart");
        ui.answer("Trying hard limits");
        ui.click("#confirm");
        ui.awaitText("Watching the changed nodes for");
        save(ui, "rollout" + look);
        ui.press("Halt");
        save(ui, "halted" + look);
        ui.rollBack();
        ui.click("#part-audit");
        save(ui, "audit" + look);
        ui.click("#part-nodes");
        nodes.select(row -> !row.group() && row.revision() > 1);
        ui.press("Revisions…");
        save(ui, "revisions" + look);
        ui.press("Close");
        ui.click("#tab-fleet");
    }
}
