package org.slotwarden.app.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;
import javafx.geometry.Bounds;
import javafx.geometry.Point2D;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ButtonBase;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.Labeled;
import javafx.scene.control.TextField;
import javafx.scene.control.TextInputControl;
import javafx.scene.image.PixelFormat;
import javafx.scene.image.WritableImage;
import javafx.scene.input.Clipboard;
import javafx.scene.input.KeyCode;
import javafx.scene.input.MouseButton;
import javafx.scene.robot.Robot;
import javafx.stage.Stage;
import javafx.stage.Window;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.TestInfo;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.app.view.detail.DetailPane;
import org.slotwarden.app.view.feed.FeedRow;
import org.slotwarden.app.view.login.DialogPrompter;
import org.slotwarden.app.view.tree.Row;
import org.slotwarden.app.workspace.Workspace;
import org.slotwarden.lab.Await;
import org.testfx.api.FxRobot;
import org.testfx.api.FxToolkit;
import org.testfx.util.WaitForAsyncUtils;

/** The real window under a robot. It fails the test if JavaFX logs a warning, as it does for bad CSS, or if any thread throws. */
public final class Ui implements AutoCloseable {
    private static final Logger JAVAFX = Logger.getLogger("javafx");

    public final FxRobot robot = new FxRobot();
    public final Workspace workspace;
    public final Stage stage;
    final UiTable<Row> tree = new UiTable<>(this, "#fleet");
    final UiTable<FeedRow> feed = new UiTable<>(this, "#feed");
    /** What the next file dialog answers. */
    volatile Path file = Path.of("");

    private final Thread.UncaughtExceptionHandler before = Thread.getDefaultUncaughtExceptionHandler();
    private final List<String> complaints = new CopyOnWriteArrayList<>();
    private final Handler handler = new Handler() {
        @Override
        public void publish(LogRecord record) {
            if (isLoggable(record) && !record.getMessage().startsWith("Unsupported JavaFX configuration"))
                complaints.add(record.getMessage());
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };

    /** On the Fleet page, and with the details of cards on show. */
    public Ui(ConsoleWindow.Opener opener) throws Exception {
        this(opener, true);
        run(() -> find("#tab-fleet", ButtonBase.class).fire());
    }

    /** As a new user gets the window. */
    public static Ui withDefaults(ConsoleWindow.Opener opener) throws Exception {
        return new Ui(opener, false);
    }

    private Ui(ConsoleWindow.Opener opener, boolean unfoldCards) throws Exception {
        FxToolkit.registerPrimaryStage();
        handler.setLevel(Level.WARNING);
        JAVAFX.addHandler(handler);
        Thread.UncaughtExceptionHandler complain =
                (thread, failure) -> complaints.add(failure + " at " + Arrays.toString(failure.getStackTrace()));
        Thread.setDefaultUncaughtExceptionHandler(complain);
        stage = onUi(() -> {
            Thread.currentThread().setUncaughtExceptionHandler(complain);
            Stage fresh = new Stage();
            ConsoleWindow.showEmpty(fresh);
            return fresh;
        });
        workspace = opener.open(new DialogPrompter(stage));
        if (unfoldCards) workspace.settings().put(DetailPane.UNFOLD, true);
        run(() -> FleetScreen.show(workspace, stage, name -> Optional.of(file)));
    }

    public static <T> T onUi(Callable<T> reading) {
        return WaitForAsyncUtils.waitForAsyncFx(30_000, reading);
    }

    public static void run(Runnable change) {
        WaitForAsyncUtils.waitForAsyncFx(30_000, change);
    }

    /** The probe runs on the UI thread. */
    static <T> T await(String what, Callable<Optional<T>> probe) {
        return Await.value(what, 90, 80, () -> onUi(probe));
    }

    static void until(String what, Callable<Boolean> condition) {
        await(what, () -> condition.call() ? Optional.of(true) : Optional.empty());
    }

    /** In the main window. For the UI thread. */
    public <T extends Node> T find(String selector, Class<T> type) {
        return type.cast(stage.getScene().lookup(selector));
    }

    FeedEntry awaitEvent(String kind, int seconds) {
        return Await.value(
                "a feed row of kind " + kind,
                seconds,
                200,
                () -> events().stream()
                        .filter(entry -> entry.finding().kind().equals(kind))
                        .findFirst());
    }

    List<FeedEntry> events() {
        return feed.rows().stream()
                .flatMap(row -> row.entries().stream())
                .distinct()
                .toList();
    }

    private static boolean showing(Node node) {
        return node.isVisible() && (node.getParent() == null || showing(node.getParent()));
    }

    /** On screen, in any window, the topmost first. For the UI thread. */
    private static Stream<Node> nodes(String selector) {
        List<Window> windows = new ArrayList<>(Window.getWindows());
        Collections.reverse(windows);
        return windows.stream()
                .flatMap(window -> window.getScene().getRoot().lookupAll(selector).stream()
                        .filter(Ui::showing)
                        .sorted(Comparator.comparingDouble(
                                node -> node.localToScene(0, 0).getY())));
    }

    private static Stream<Labeled> labels(Predicate<String> test) {
        return nodes("*")
                .filter(node -> node instanceof Labeled label && label.getText() != null && test.test(label.getText()))
                .map(Labeled.class::cast);
    }

    Labeled awaitText(String part) {
        return await(
                "the text \"" + part + "\"",
                () -> labels(text -> text.contains(part)).findFirst());
    }

    String awaitNotification() {
        return await(
                "a notification",
                () -> nodes(".alert-popup .toned").findFirst().map(title -> ((Labeled) title).getText()));
    }

    boolean shows(String part) {
        return onUi(() -> labels(text -> text.contains(part)).findAny().isPresent());
    }

    /** Waits until the control is there and enabled. */
    void click(String selector) {
        clickOn(
                selector,
                () -> nodes(selector).filter(node -> !node.isDisabled()).findFirst());
    }

    /** Clicks the topmost button, link or menu item whose text starts so. */
    void press(String text) {
        clickOn(
                "the button " + text,
                () -> labels(own -> own.startsWith(text))
                        .filter(label -> !label.isDisabled()
                                && (label instanceof ButtonBase
                                        || label.getScene().getWindow() instanceof ContextMenu))
                        .map(Node.class::cast)
                        .findFirst());
    }

    /** A dialog grows as its content comes, so it waits for the control to stand still. */
    private void clickOn(String what, Callable<Optional<Node>> finder) {
        AtomicReference<Bounds> last = new AtomicReference<>();
        Bounds place = await(
                what,
                () -> finder.call()
                        .filter(node -> !(node instanceof Button && node.isMouseTransparent()))
                        .map(node -> node.localToScreen(node.getLayoutBounds()))
                        .filter(now -> now.equals(last.getAndSet(now))));
        clickAt(new Point2D(place.getCenterX(), place.getCenterY()), MouseButton.PRIMARY);
    }

    void clickAt(Point2D point, MouseButton button) {
        // A notification comes at any moment, and would take the click.
        run(() -> nodes(".alert-popup")
                .toList()
                .forEach(popup -> popup.getScene().getWindow().hide()));
        pointAt(point);
        robot.clickOn(button);
    }

    /** At once: the robot's own way there takes up to a second. */
    void pointAt(Point2D point) {
        run(() -> new Robot().mouseMove(point));
        WaitForAsyncUtils.waitForFxEvents();
    }

    void answer(String text) {
        type("#answer", text);
    }

    void type(String selector, String text) {
        TextInputControl field =
                (TextInputControl) await(selector, () -> nodes(selector).findFirst());
        run(() -> field.setText(text));
    }

    /** After one of the tests that share a window. */
    void tidy(TestInfo test) throws IOException {
        screenshot("after-" + test.getTestMethod().orElseThrow().getName());
        run(() -> List.copyOf(Window.getWindows()).stream()
                .filter(window -> !window.equals(stage))
                .forEach(Window::hide));
        filter("");
        assertNoComplaints();
    }

    void rollBack() {
        press("Roll back…");
        awaitText("This takes the change back on");
        click("#confirm");
    }

    /** For the UI thread. */
    static List<Stage> stages() {
        return Window.getWindows().stream()
                .filter(Stage.class::isInstance)
                .map(Stage.class::cast)
                .toList();
    }

    /** Waits until the window manager has given the main window the focus. */
    void keys(KeyCode... together) {
        until("the window to have the focus", () -> stages().size() == 1 && stage.isFocused());
        robot.push(together);
    }

    /** Runs a command from the palette, by keyboard. */
    void command(String words) {
        keys(KeyCode.CONTROL, KeyCode.K);
        until(
                "the palette",
                () -> stage.getScene().getFocusOwner() instanceof TextField field && "palette".equals(field.getId()));
        run(() -> find("#palette", TextField.class).setText(words));
        robot.push(KeyCode.ENTER);
    }

    public void filter(String text) {
        run(() -> find("#filter", TextField.class).setText(text));
    }

    static String clipboard() {
        return onUi(() -> Clipboard.getSystemClipboard().getString());
    }

    /** Saves the topmost dialog, or else the window, in target/screenshots. */
    public Path screenshot(String name) throws IOException {
        WaitForAsyncUtils.waitForFxEvents(10);
        WritableImage image = onUi(() -> stages().stream()
                .reduce((lower, upper) -> upper)
                .orElseThrow()
                .getScene()
                .snapshot(null));
        return save(image, name);
    }

    static Path save(WritableImage image, String name) throws IOException {
        int width = (int) image.getWidth();
        int height = (int) image.getHeight();
        int[] pixels = new int[width * height];
        image.getPixelReader().getPixels(0, 0, width, height, PixelFormat.getIntArgbInstance(), pixels, 0, width);
        BufferedImage png = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
        png.setRGB(0, 0, width, height, pixels, 0, width);
        Path saved = Files.createDirectories(Path.of("target/screenshots")).resolve(name + ".png");
        ImageIO.write(png, "png", saved.toFile());
        return saved;
    }

    void assertNoComplaints() {
        List<String> all = List.copyOf(complaints);
        complaints.clear();
        assertThat(all).isEmpty();
    }

    @Override
    public void close() throws Exception {
        screenshot("last");
        run(() -> List.copyOf(Window.getWindows()).forEach(Window::hide));
        workspace.resources().close();
        JAVAFX.removeHandler(handler);
        Thread.setDefaultUncaughtExceptionHandler(before);
        assertNoComplaints();
    }
}
