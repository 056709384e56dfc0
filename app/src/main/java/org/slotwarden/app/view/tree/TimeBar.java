package org.slotwarden.app.view.tree;

import atlantafx.base.theme.Styles;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import javafx.animation.PauseTransition;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.Slider;
import javafx.scene.layout.HBox;
import javafx.util.Duration;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.app.past.TimeTravel;
import org.slotwarden.app.view.common.Times;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.protocol.wire.Roster;

/** The slider that shows the selected node at an earlier time. Its scale is cubic, so it is finest near the present. */
final class TimeBar {
    private static final double DAY_MILLIS = 86_400_000;
    private static final long STEP_MILLIS = 60_000;

    private final Fleet fleet;
    private final IncidentLog incidents;
    private final InstantSource clock;

    private final Supplier<Optional<NodeState>> selected;
    private final Runnable changed;
    private final Slider slider = new Slider(-1, 0, 0);
    private final Label when = Widgets.line("", "hint");
    private final Label banner = Widgets.line("");
    private final HBox bannerBox = new HBox(banner, Widgets.spring(), Widgets.small("Back to now", this::toNow));
    private final PauseTransition settle = new PauseTransition(Duration.millis(120));
    private @Nullable NodeState node;
    private @Nullable NodeState past;
    private long wantedMillis;
    private boolean fetching;
    private boolean settingSlider;

    TimeBar(
            Fleet fleet,
            IncidentLog incidents,
            InstantSource clock,
            Supplier<Optional<NodeState>> selected,
            Runnable changed) {
        this.fleet = fleet;
        this.incidents = incidents;
        this.clock = clock;

        this.selected = selected;
        this.changed = changed;
        slider.setId("time");
        slider.setAccessibleText("Time shown for the selected node");
        slider.setBlockIncrement(0.01);
        slider.setPrefWidth(160);
        slider.getStyleClass().add(Styles.SMALL);
        slider.valueProperty().addListener((observable, before, value) -> {
            if (!settingSlider) go(clock.millis() + Math.round(Math.pow(value.doubleValue(), 3) * DAY_MILLIS), false);
        });
        when.setMinWidth(110);
        when.setAlignment(Pos.CENTER_RIGHT);
        bannerBox.getStyleClass().add("banner");
        bannerBox.managedProperty().bind(bannerBox.visibleProperty());
        settle.setOnFinished(event -> fetch());
        refresh();
    }

    List<Node> controls() {
        return List.of(when, slider);
    }

    Node banner() {
        return bannerBox;
    }

    @Nullable
    NodeState past() {
        return past;
    }

    boolean travelling() {
        return node != null;
    }

    @Nullable
    String whyOff() {
        if (travelling()) return null;
        NodeState chosen = selected.get().orElse(null);
        return chosen == null
                ? "select a node first"
                : chosen.connected() ? null : "its history is on the node, which is not connected";
    }

    void refresh() {
        slider.setDisable(whyOff() != null);
        bannerBox.setVisible(travelling());
        when.setText(
                travelling()
                        ? Sizes.duration(clock.millis() - wantedMillis) + " ago"
                        : slider.isDisabled() ? "Select a node to look back" : "Drag back in time");
    }

    void step(int minutes) {
        go((travelling() ? wantedMillis : clock.millis()) + minutes * STEP_MILLIS, true);
    }

    void goTo(NodeState chosen, long millis) {
        node = chosen;
        go(Math.min(millis, clock.millis() - 1001), true);
    }

    private void go(long millis, boolean moveSlider) {
        long back = clock.millis() - millis;
        if (node == null) node = selected.get().orElse(null);
        if (node == null || back <= 1000) {
            toNow();
            return;
        }
        wantedMillis = millis;
        if (moveSlider) slide(-Math.cbrt(back / DAY_MILLIS));
        if (past == null) banner.setText(Printable.of("Asking " + node.name() + "…"));
        refresh();
        settle.play();
    }

    private void slide(double value) {
        settingSlider = true;
        slider.setValue(value);
        settingSlider = false;
    }

    private void fetch() {
        NodeState asked = node;
        long millis = wantedMillis;
        if (asked == null || fetching) return;
        fetching = true;
        BiConsumer<NodeState, String> arrive = (then, text) -> {
            fetching = false;
            if (node != null && node.name().equals(asked.name())) {
                past = then;
                banner.setText(Printable.of(text));
                changed.run();
            }
            if (millis != wantedMillis) fetch();
        };
        long now = clock.millis();
        Widgets.onUi(
                TimeTravel.to(fleet, incidents, fleet.node(asked.name()).orElse(asked), millis),
                then -> arrive.accept(then, asked.name() + " as it was at " + Times.brief(then.heardMillis(), now)),
                why -> arrive.accept(
                        asked.asItWas(millis, Roster.EMPTY),
                        asked.name() + " cannot be shown as it was at " + Times.brief(millis, now) + ": " + why + "."));
    }

    void toNow() {
        boolean was = travelling();
        node = null;
        past = null;
        if (!slider.isValueChanging()) slide(0);
        refresh();
        if (was) changed.run();
    }
}
