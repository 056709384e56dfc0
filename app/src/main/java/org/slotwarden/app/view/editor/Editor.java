package org.slotwarden.app.view.editor;

import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.Styles;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import javafx.application.Platform;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.Tab;
import javafx.scene.control.TabPane;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.policy.Setting;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.core.policy.Preset;
import org.slotwarden.protocol.wire.Wire;

/** Every setting of a policy as a form, beside a picture of what it does to a job. */
public final class Editor {
    private final Map<String, SettingRow> rows = new LinkedHashMap<>();
    private final OverrideRows overrides = new OverrideRows(this::refresh);
    private final GrowthPicture picture = new GrowthPicture();
    private final Label caption = Widgets.text("");
    private final Map<Tab, List<Setting>> sections = new LinkedHashMap<>();
    private final TabPane tabs = new TabPane();
    private final HBox view;
    private final Runnable changed;

    /** @param policies the policies being edited; a setting in which they differ starts empty */
    public Editor(Collection<JsonNode> policies, Runnable changed) {
        this.changed = changed;
        section("jobs", "Jobs", Setting.RULE, Widgets.line("OVERRIDES", "section"), overrides.view());
        section("node", "Node", Setting.NODE);
        section("closing", "Sick nodes", Setting.CLOSING);
        section("knobs", "HTCondor's knobs", Setting.KNOBS);
        tabs.setTabClosingPolicy(TabPane.TabClosingPolicy.UNAVAILABLE);
        tabs.setAccessibleText("Settings");
        tabs.getStyleClass().add(Styles.DENSE);
        List<ObjectNode> all = policies.stream().distinct().map(PolicyKeys::of).toList();
        Function<String, @Nullable JsonNode> shared = key ->
                all.stream().map(keys -> keys.path(key).toString()).distinct().count() == 1
                        ? all.get(0).get(key)
                        : null;
        rows.forEach((key, row) -> row.load(shared.apply(key)));
        overrides.load(shared.apply(Setting.OVERRIDES));

        FlowPane presets = new FlowPane(6, 6);
        for (Preset preset : Preset.values())
            presets.getChildren().add(Widgets.small(preset.label(), () -> enter(preset.keys())));
        VBox side = new VBox(
                8,
                Widgets.line("PRESETS", "section"),
                presets,
                Widgets.line("A JOB THAT KEEPS GROWING", "section"),
                picture,
                caption);
        side.setMinWidth(330);
        side.setPrefWidth(330);
        HBox.setHgrow(tabs, Priority.ALWAYS);
        view = new HBox(16, tabs, side);
        draw();
    }

    private void section(String id, String title, List<Setting> settings, Node... more) {
        VBox form = new VBox();
        form.getStyleClass().add("settings");
        for (Setting setting : settings) {
            SettingRow row = new SettingRow(setting, this::refresh);
            rows.put(setting.key(), row);
            form.getChildren().add(row.view());
        }
        form.getChildren().addAll(more);
        ScrollPane scroll = new ScrollPane(form);
        form.heightProperty().addListener((observable, before, now) -> {
            if (more.length > 0 && overrides.takeAdded()) Platform.runLater(() -> scroll.setVvalue(scroll.getVmax()));
        });
        scroll.setFitToWidth(true);
        Tab tab = new Tab(title, scroll);
        tab.setId("section-" + id);
        sections.put(tab, settings);
        tabs.getTabs().add(tab);
    }

    public Node view() {
        return view;
    }

    /** @param nodes each node's {@link NodeHealth#knobs} */
    public void showSiteValues(List<Map<String, String>> nodes) {
        for (Setting setting : Setting.KNOBS) {
            Set<String> values = nodes.stream()
                    .map(knobs -> knobs.getOrDefault(setting.title(), ""))
                    .collect(Collectors.toSet());
            if (!values.isEmpty() && !values.equals(Set.of("")))
                requireNonNull(rows.get(setting.key()))
                        .showSiteValue(
                                values.size() > 1
                                        ? "nodes differ"
                                        : "now " + values.iterator().next());
        }
    }

    /** Fills in these settings as if the operator had typed them. */
    public void enter(ObjectNode keys) {
        sections.forEach((tab, settings) -> settings.stream()
                .filter(setting -> keys.has(setting.key()))
                .forEach(setting -> {
                    requireNonNull(rows.get(setting.key())).enter(keys.get(setting.key()));
                }));
        sections.keySet().stream()
                .filter(tab -> requireNonNull(sections.get(tab)).stream().anyMatch(setting -> keys.has(setting.key())))
                .findFirst()
                .ifPresent(tabs.getSelectionModel()::select);
        refresh();
    }

    private void refresh() {
        draw();
        changed.run();
    }

    private void draw() {
        ObjectNode rule = Wire.JSON.createObjectNode();
        Setting.RULE.forEach(setting ->
                rule.set(setting.key(), requireNonNull(rows.get(setting.key())).value()));
        boolean mixed = rule.valueStream().anyMatch(JsonNode::isNull);
        caption.setText(picture.show(PolicyJson.read(rule))
                + (mixed ? " Where the nodes differ, this shows the default." : ""));
    }

    /** A message that names an invalid setting, or null if all are valid. */
    public @Nullable String problem() {
        return sections.values().stream()
                .flatMap(List::stream)
                .filter(setting -> requireNonNull(rows.get(setting.key())).isInvalid())
                .map(setting -> "Correct “" + setting.title() + "” first.")
                .findFirst()
                .orElse(overrides.isInvalid() ? "Correct the overrides first." : null);
    }

    /** The settings that the operator has edited. Do not call while there is a {@link #problem}. */
    public ObjectNode changes() {
        ObjectNode changes = Wire.JSON.createObjectNode();
        rows.forEach((key, row) -> {
            if (row.touched()) changes.set(key, row.value());
        });
        if (overrides.touched()) changes.set(Setting.OVERRIDES, overrides.value());
        return PolicyKeys.canonical(changes);
    }
}
