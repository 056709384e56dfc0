package org.slotwarden.app.view.frame;

import java.util.List;
import java.util.Map;
import javafx.geometry.Orientation;
import javafx.geometry.Rectangle2D;
import javafx.scene.Node;
import javafx.scene.control.SplitPane;
import javafx.stage.Screen;
import javafx.stage.Stage;
import org.slotwarden.app.store.Settings;
import org.slotwarden.app.view.table.Columns;

/** The split panes, and what is remembered of the window from one start to the next. */
public final class Panes {
    private record Kept(double width, double height, boolean maximized, double pageShare, double leftShare) {}

    private final Settings settings;
    private final Stage stage;
    private final Map<String, Columns<?>> tables;
    private final SplitPane left = new SplitPane();
    private final SplitPane all;
    private final Node feed;
    private double pageShare = 0.66;

    /** @param tables by the names that they are remembered under */
    public Panes(Settings settings, Stage stage, Node feed, Node details, Map<String, Columns<?>> tables) {
        this.settings = settings;
        this.stage = stage;
        this.feed = feed;
        this.tables = tables;
        left.setOrientation(Orientation.VERTICAL);
        all = new SplitPane(left, details);
        all.setDividerPositions(0.71);
        SplitPane.setResizableWithParent(details, false);
        settings.get("window", Kept.class).ifPresent(this::restore);
        tables.forEach((name, columns) -> settings.get("columns:" + name, Columns.Kept[].class)
                .ifPresent(kept -> columns.restore(List.of(kept))));
    }

    private void restore(Kept kept) {
        Rectangle2D screen = Screen.getPrimary().getVisualBounds();
        stage.setWidth(Math.max(stage.getMinWidth(), Math.min(kept.width(), screen.getWidth())));
        stage.setHeight(Math.max(stage.getMinHeight(), Math.min(kept.height(), screen.getHeight())));
        stage.centerOnScreen();
        stage.setMaximized(kept.maximized());
        pageShare = kept.pageShare();
        all.setDividerPositions(kept.leftShare());
    }

    public Node view() {
        return all;
    }

    /** Above the feed, unless it is the feed. */
    public void show(Node page) {
        notePageShare();
        left.getItems().setAll(page.equals(feed) ? List.of(feed) : List.of(page, feed));
        if (!page.equals(feed)) left.setDividerPositions(pageShare);
    }

    private void notePageShare() {
        if (!left.getDividers().isEmpty()) pageShare = left.getDividerPositions()[0];
    }

    public void save() {
        notePageShare();
        settings.put(
                "window",
                new Kept(
                        stage.getWidth(),
                        stage.getHeight(),
                        stage.isMaximized(),
                        pageShare,
                        all.getDividerPositions()[0]));
        tables.forEach((name, columns) -> settings.put("columns:" + name, columns.kept()));
    }
}
