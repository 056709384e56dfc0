package org.slotwarden.app.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Labeled;
import javafx.scene.control.TableRow;
import javafx.scene.control.TableView;
import javafx.scene.control.TreeItem;
import javafx.scene.control.TreeTableCell;
import javafx.scene.control.TreeTableView;
import javafx.scene.image.WritableImage;
import javafx.stage.Stage;
import javafx.stage.Window;
import javax.imageio.ImageIO;
import org.slotwarden.app.fleet.FeedEntry;
import org.slotwarden.app.fleet.Workspace;
import org.slotwarden.app.view.tree.Row;
import org.slotwarden.lab.Await;
import org.testfx.api.FxRobot;
import org.testfx.api.FxToolkit;
import org.testfx.util.WaitForAsyncUtils;

/** The real window under a robot. Closing it fails the test if JavaFX logged a warning or the UI thread threw. */
final class Ui implements AutoCloseable {
    private static final Logger JAVAFX = Logger.getLogger("javafx");

    final FxRobot robot = new FxRobot();
    final Workspace workspace;
    private final Stage stage;
    private final List<String> complaints = new CopyOnWriteArrayList<>();
    private final Handler handler = new Handler() {
        @Override
        public void publish(LogRecord record) {
            if (!record.getMessage().startsWith("Unsupported JavaFX configuration"))
                complaints.add(record.getMessage());
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };

    Ui(ConsoleWindow.Opener opener) throws Exception {
        FxToolkit.registerPrimaryStage();
        handler.setLevel(Level.WARNING);
        JAVAFX.addHandler(handler);
        stage = onUi(() -> {
            Thread.currentThread()
                    .setUncaughtExceptionHandler((thread, failure) ->
                            complaints.add(failure + " at " + Arrays.toString(failure.getStackTrace())));
            Stage fresh = new Stage();
            ConsoleWindow.showEmpty(fresh);
            return fresh;
        });
        workspace = opener.open(new DialogPrompter(stage));
        robot.interact(() -> FleetScreen.show(workspace, stage));
    }

    static <T> T onUi(Callable<T> reading) {
        return WaitForAsyncUtils.waitForAsyncFx(30_000, reading);
    }

    private TreeTableView<Row> tree() {
        return robot.from(stage.getScene().getRoot()).lookup("#fleet").query();
    }

    /** Every row that the tree has open. */
    List<Row> rows() {
        return onUi(() -> IntStream.range(0, tree().getExpandedItemCount())
                .mapToObj(i -> tree().getTreeItem(i).getValue())
                .toList());
    }

    Row awaitRow(String what, Predicate<Row> test) {
        return Await.value(what, 120, () -> rows().stream().filter(test).findFirst());
    }

    /** Scrolls to a row, and gives its first cell. */
    Node cell(Predicate<Row> test) {
        awaitRow("a row to click", test);
        robot.interact(() -> tree().scrollTo(Math.max(
                0,
                IntStream.range(0, tree().getExpandedItemCount())
                                .filter(i -> test.test(tree().getTreeItem(i).getValue()))
                                .findFirst()
                                .orElseThrow()
                        - 2)));
        return Await.value(
                "its cell",
                30,
                () -> onUi(() -> tree().lookupAll(".tree-table-cell.name").stream()
                        .filter(node -> node.getParent().isVisible()
                                && ((TreeTableCell<?, ?>) node).getItem() instanceof Row row
                                && test.test(row))
                        .findFirst()));
    }

    /** Clicks a row. Jobs come and go above it, so a click can miss. */
    void select(Predicate<Row> test) {
        Await.until("the row to be selected", 60, () -> {
            robot.clickOn(cell(test));
            return onUi(() -> Optional.ofNullable(tree().getSelectionModel().getSelectedItem())
                    .map(TreeItem::getValue)
                    .filter(test)
                    .isPresent());
        });
    }

    /** Selects a row, and opens it by its arrow. */
    void open(Predicate<Row> test) {
        Await.until("the row to open", 60, () -> {
            select(test);
            Node cell = cell(test);
            Node arrow = onUi(() -> cell.getParent().lookup(".tree-disclosure-node"));
            if (!onUi(() -> tree().getSelectionModel().getSelectedItem().isExpanded())) robot.clickOn(arrow);
            return onUi(() -> Optional.ofNullable(tree().getSelectionModel().getSelectedItem())
                    .filter(item -> item.isExpanded() && test.test(item.getValue()))
                    .isPresent());
        });
    }

    FeedEntry awaitEvent(String kind, int seconds) {
        return Await.value(
                "a feed row of kind " + kind,
                seconds,
                () -> feed().stream()
                        .filter(entry -> entry.event().finding().kind().equals(kind))
                        .findFirst());
    }

    /** Scrolls the feed to an event, and clicks it. New events push it down, so a click can miss. */
    void chooseEvent(FeedEntry entry) {
        TableView<FeedEntry> table = onUi(
                () -> robot.from(stage.getScene().getRoot()).lookup("#feed").queryTableView());
        Await.until("the event to be chosen", 60, () -> {
            robot.interact(() -> table.scrollTo(entry));
            WaitForAsyncUtils.waitForFxEvents(10);
            onUi(() -> table.lookupAll(".table-row-cell").stream()
                            .filter(row -> row.isVisible() && entry.equals(((TableRow<?>) row).getItem()))
                            .findFirst())
                    .ifPresent(robot::clickOn);
            return onUi(() -> entry.equals(table.getSelectionModel().getSelectedItem()));
        });
    }

    List<FeedEntry> feed() {
        return onUi(() -> List.copyOf(robot.from(stage.getScene().getRoot())
                .lookup("#feed")
                .<FeedEntry>queryTableView()
                .getItems()));
    }

    /** Waits for some text to be on screen, in any window. */
    Labeled awaitText(String part) {
        return Await.value(
                "the text \"" + part + "\"",
                90,
                () -> onUi(() -> robot.lookup((Node node) -> node instanceof Labeled label
                                && label.isVisible()
                                && label.getText() != null
                                && label.getText().contains(part))
                        .<Labeled>tryQuery()));
    }

    /** Waits until the control is there and enabled. */
    void click(String query) {
        Node control = Await.value(
                query,
                90,
                () -> onUi(() -> robot.lookup(query)
                        .match(node -> !node.isDisabled()
                                && node.getScene().getWindow().isShowing())
                        .<Node>tryQuery()));
        robot.clickOn(control);
    }

    /** Clicks the button whose text starts so, in the topmost window. */
    void press(String text) {
        robot.clickOn(Await.<Node>value(
                "the button " + text,
                90,
                () ->
                        onUi(() -> Window.getWindows()
                                .get(Window.getWindows().size() - 1)
                                .getScene()
                                .getRoot()
                                .lookupAll(".button")
                                .stream()
                                .filter(node -> node instanceof Button button
                                        && button.isVisible()
                                        && !button.isDisabled()
                                        && button.getText().startsWith(text))
                                .min(Comparator.comparingDouble(
                                        node -> node.localToScene(0, 0).getY())))));
    }

    void selectNodes(String... names) {
        robot.interact(() -> {
            tree().getSelectionModel().clearSelection();
            tree().getRoot().getChildren().stream()
                    .filter(item -> List.of(names).contains(item.getValue().name()))
                    .forEach(tree().getSelectionModel()::select);
        });
    }

    void type(String text) {
        click("#answer");
        robot.interact(() -> robot.lookup("#answer").queryTextInputControl().setText(text));
    }

    /** Saves the topmost window in target/screenshots. */
    void screenshot(String name) throws IOException {
        WaitForAsyncUtils.waitForFxEvents(10);
        WritableImage image = onUi(() -> Window.getWindows()
                .get(Window.getWindows().size() - 1)
                .getScene()
                .snapshot(null));
        BufferedImage png =
                new BufferedImage((int) image.getWidth(), (int) image.getHeight(), BufferedImage.TYPE_INT_RGB);
        for (int y = 0; y < png.getHeight(); y++)
            for (int x = 0; x < png.getWidth(); x++)
                png.setRGB(x, y, image.getPixelReader().getArgb(x, y));
        ImageIO.write(
                png,
                "png",
                Files.createDirectories(Path.of("target/screenshots"))
                        .resolve(name + ".png")
                        .toFile());
    }

    @Override
    public void close() throws Exception {
        robot.interact(() -> List.copyOf(Window.getWindows()).forEach(Window::hide));
        workspace.resources().close();
        JAVAFX.removeHandler(handler);
        assertThat(complaints).isEmpty();
    }
}
