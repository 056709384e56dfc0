package org.slotwarden.app.view.editor;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.policy.Setting;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.wire.Wire;
import org.slotwarden.styles.Tone;

/** The policy's overrides in the editor, one card each. */
final class OverrideRows {
    private static final List<Setting> FIELDS = Stream.concat(
                    Stream.of(
                            new Setting("owner", "Owner", "", List.of(), ""),
                            new Setting("group", "Accounting group", "", List.of(), "")),
                    Setting.RULE.stream())
            .toList();

    private final Runnable changed;
    private final List<Entry> entries = new ArrayList<>();
    private final VBox cards = new VBox(8);
    private final Label help = Widgets.text("", "hint", "help");
    private final VBox view;
    private boolean touched;
    private boolean differing;
    private boolean added;

    OverrideRows(Runnable changed) {
        this.changed = changed;
        view = new VBox(8, help, cards, Widgets.small("Add an override", () -> {
            entries.add(new Entry(Wire.JSON.createObjectNode()));
            added = true;
            rearranged();
        }));
    }

    Node view() {
        return view;
    }

    /** @param overrides null where nodes differ */
    void load(@Nullable JsonNode overrides) {
        differing = overrides == null;
        help.setText("Other rules for an owner or an accounting group. The first that matches a job applies."
                + (overrides == null ? " The nodes have different ones now; any that you add replace them all." : ""));
        if (overrides != null) overrides.forEach(override -> entries.add(new Entry(override)));
        cards.getChildren().setAll(entries.stream().map(entry -> entry.card).toList());
    }

    private void rearranged() {
        cards.getChildren().setAll(entries.stream().map(entry -> entry.card).toList());
        edited();
    }

    private void edited() {
        touched = !differing || !entries.isEmpty();
        changed.run();
    }

    /** Returns whether a card has been appended since the last call. */
    boolean takeAdded() {
        boolean was = added;
        added = false;
        return was;
    }

    boolean touched() {
        return touched;
    }

    boolean isInvalid() {
        return entries.stream().anyMatch(entry -> entry.error.isVisible());
    }

    ArrayNode value() {
        return Wire.JSON
                .createArrayNode()
                .addAll(entries.stream().map(Entry::value).toList());
    }

    private final class Entry {
        final Map<String, Input> inputs = new LinkedHashMap<>();
        final Label error = Widgets.text("", "toned", "help");
        final VBox card;

        Entry(JsonNode override) {
            FlowPane fields = new FlowPane(10, 6);
            for (Setting setting : FIELDS) {
                Input input = new Input(
                        setting,
                        "override-" + setting.key(),
                        Setting.RULE.contains(setting) ? "as above" : "any",
                        () -> {
                            check();
                            edited();
                        });
                input.show(override.has(setting.key()) ? override.get(setting.key()) : PolicyKeys.UNSET);
                inputs.put(setting.key(), input);
                fields.getChildren()
                        .add(new VBox(
                                2,
                                Widgets.line(
                                        setting.title() + (setting.unit().equals("seconds") ? ", s" : ""),
                                        "hint",
                                        "help"),
                                input.view()));
            }
            Tone.CRITICAL.apply(error);
            error.managedProperty().bind(error.visibleProperty());
            Button up = Widgets.small("Move up", () -> {
                Collections.swap(entries, entries.indexOf(this), Math.max(0, entries.indexOf(this) - 1));
                rearranged();
            });
            Button remove = Widgets.small("Remove", () -> {
                entries.remove(this);
                rearranged();
            });
            card = new VBox(fields, error, new HBox(8, Widgets.spring(), up, remove));
            card.getStyleClass().add("finding-card");
            check();
        }

        ObjectNode value() {
            ObjectNode override = Wire.JSON.createObjectNode();
            inputs.forEach((key, input) -> {
                if (!input.text().isEmpty()) override.put(key, input.text());
            });
            return override;
        }

        private void check() {
            try {
                PolicyJson.read(Wire.JSON
                        .createObjectNode()
                        .set(Setting.OVERRIDES, Wire.JSON.createArrayNode().add(value())));
                error.setVisible(false);
            } catch (BadInputException e) {
                error.setText(Tone.CRITICAL.signed(Printable.of(Causes.of(e))));
                error.setVisible(true);
            }
        }
    }
}
