package org.slotwarden.app.view.common;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import javafx.animation.PauseTransition;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.geometry.Insets;
import javafx.scene.Node;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.layout.HBox;
import javafx.util.Duration;
import org.controlsfx.control.StatusBar;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.styles.Tone;

/** The status line: the latest message, the progress of long queries, and any problem with the console itself. */
public final class StatusLine {
    private final BooleanProperty memoryBars = new SimpleBooleanProperty();
    private final StatusBar view = new StatusBar();
    private final HBox work = Widgets.row(10);
    private final Label problem = Widgets.line("", "toned");
    private final Map<FleetQuery<?>, ProgressBar> running = new LinkedHashMap<>();

    private final PauseTransition expiry;

    /** @param shownMillis how long a message stays */
    public StatusLine(int shownMillis) {
        expiry = new PauseTransition(Duration.millis(shownMillis));
        expiry.setOnFinished(event -> view.setText(""));
        view.setText("");
        view.setFocusTraversable(false);
        work.setPadding(new Insets(0, 14, 0, 14));
        Tone.WARNING.apply(problem);
        Node legend = MemoryBar.legend();
        legend.visibleProperty().bind(problem.textProperty().isEmpty().and(memoryBars));
        legend.managedProperty().bind(legend.visibleProperty());
        view.getRightItems().addAll(work, problem, legend);
    }

    public Node view() {
        return view;
    }

    /** Adds a permanent item to the status line. */
    public void add(Node item) {
        work.getChildren().add(item);
    }

    public void say(String text) {
        view.setText(Printable.of(text));
        expiry.playFromStart();
    }

    public void complain(@Nullable String text) {
        problem.setText(text == null ? "" : Tone.WARNING.signed(Printable.of(text)));
    }

    /** Shows a query's progress until it ends, and then passes its result on, on the UI thread. */
    public <T> void follow(String title, FleetQuery<T> query, Consumer<FleetQuery.Result<T>> done) {
        ProgressBar bar = new ProgressBar(0);
        bar.setAccessibleText(title);
        Hyperlink cancel = new Hyperlink("Cancel");
        cancel.setOnAction(event -> query.cancel());
        HBox box = Widgets.row(8, Widgets.line(title), bar, cancel);
        work.getChildren().add(box);
        running.put(query, bar);
        Widgets.onUi(
                query.result(),
                result -> {
                    running.remove(query);
                    work.getChildren().remove(box);
                    done.accept(result);
                },
                this::say);
    }

    public void tick() {
        running.forEach((query, bar) -> bar.setProgress((double) query.answered() / Math.max(1, query.size())));
    }

    /** Returns whether there was anything to cancel. */
    public boolean cancelAll() {
        running.keySet().forEach(FleetQuery::cancel);
        return !running.isEmpty();
    }

    /** Set while the window shows memory bars, so that the status line shows their legend. */
    public void setMemoryBars(boolean shown) {
        memoryBars.set(shown);
    }
}
