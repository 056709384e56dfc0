package org.slotwarden.app.view.editor;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javafx.scene.control.CheckBox;
import javafx.scene.control.TextField;
import javafx.scene.control.ToggleButton;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.controlsfx.control.SegmentedButton;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.policy.Setting;
import org.slotwarden.app.view.common.Kinds;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.core.closing.ClosingRule;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.protocol.model.Fix;

/** The control for one setting's value, as text. An empty text is no value. */
final class Input {
    private static final Map<String, String> FIX_NAMES = Map.of(
            Fix.ADOPT, "move jobs back", Fix.LIFT_THROTTLE, "lift throttles", Fix.REMOVE_LEFTOVER, "remove leftovers");

    private final Setting setting;
    private final String prompt;
    private final Map<String, ToggleButton> buttons = new LinkedHashMap<>();
    private final TextField field = new TextField();
    private final CheckBox tick = new CheckBox("A sick node closes itself");
    private final Region view;
    private boolean loading;

    /**
     * @param none the label for an empty value, or null if a value is required
     * @param edited called when the operator changes the value
     */
    Input(Setting setting, String id, @Nullable String none, Runnable edited) {
        this.setting = setting;
        prompt = requireNonNullElse(none, "");
        if (setting.choices().isEmpty()) {
            field.setId(id);
            field.setAccessibleText(setting.title());

            field.textProperty().addListener(observable -> {
                if (!loading) edited.run();
            });
            field.setPrefWidth(130);
            view = field;
            return;
        }
        if (setting.key().equals(Setting.CLOSE_ON)) {
            view = kinds(id, edited);
            return;
        }
        for (String choice : Stream.concat(none == null ? Stream.empty() : Stream.of(""), setting.choices().stream())
                .toList()) {
            ToggleButton button = new ToggleButton(choice.isEmpty() ? none : FIX_NAMES.getOrDefault(choice, choice));
            button.setId(id + "-" + choice);
            button.setAccessibleText(setting.title() + ": " + button.getText());
            button.setOnAction(event -> {
                if (!multiSelect()) button.setSelected(true);
                edited.run();
            });
            buttons.put(choice, button);
        }
        SegmentedButton segments = Widgets.segments(buttons.values().toArray(ToggleButton[]::new));
        if (multiSelect()) segments.setToggleGroup(null);
        view = segments;
    }

    /** A check box that selects the recommended kinds of finding, above a button for each kind. */
    private Region kinds(String id, Runnable edited) {
        FlowPane each = new FlowPane(4, 4);
        for (String kind : setting.choices()) {
            ToggleButton button = new ToggleButton(Kinds.title(kind));
            button.setId(id + "-" + kind.replace('.', '-'));
            button.getStyleClass().add(Styles.SMALL);
            button.setOnAction(event -> edited.run());
            button.selectedProperty()
                    .addListener(observable ->
                            tick.setSelected(buttons.values().stream().anyMatch(ToggleButton::isSelected)));
            buttons.put(kind, button);
            each.getChildren().add(button);
        }
        tick.setId(id);
        tick.setOnAction(event -> {
            boolean on = tick.isSelected();
            buttons.forEach((kind, button) -> button.setSelected(on && ClosingRule.RECOMMENDED.contains(kind)));
            edited.run();
        });
        return new VBox(8, tick, each);
    }

    private boolean multiSelect() {
        return setting.key().equals(Setting.FIXES);
    }

    Region view() {
        return view;
    }

    String text() {
        return buttons.isEmpty()
                ? field.getText().strip()
                : buttons.entrySet().stream()
                        .filter(button -> button.getValue().isSelected())
                        .map(Map.Entry::getKey)
                        .collect(joining(","));
    }

    /** Whether nothing is typed or chosen. */
    boolean blank() {
        return field.getText().isBlank() && buttons.values().stream().noneMatch(ToggleButton::isSelected);
    }

    /** @param value null where nodes differ */
    void show(@Nullable JsonNode value) {
        List<String> words = value == null
                ? List.of()
                : value.isArray()
                        ? value.valueStream().map(JsonNode::asText).toList()
                        : List.of(PolicyKeys.text(value));
        buttons.forEach((choice, button) -> button.setSelected(words.contains(choice)));
        loading = true;
        field.setText(String.join(",", words));
        loading = false;
        field.setPromptText(value == null ? "differs" : prompt);
    }
}
