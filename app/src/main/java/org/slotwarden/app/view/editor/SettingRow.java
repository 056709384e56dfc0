package org.slotwarden.app.view.editor;

import atlantafx.base.theme.Styles;
import com.fasterxml.jackson.databind.JsonNode;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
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
import org.slotwarden.protocol.text.SizeInput;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.protocol.wire.Wire;
import org.slotwarden.styles.Tone;

/** One setting in the form: its control, its unit, and its help text or validation error. */
final class SettingRow {
    private final Setting setting;
    private final Input input;
    private final Label title;
    private final Label unit = Widgets.line("", "hint");
    private final Label help = Widgets.text("", "hint", "toned", "help");
    private final Button unset;
    private final VBox view;
    private @Nullable JsonNode value;
    private String siteValue = "";
    private boolean differing;
    private boolean touched;
    private boolean wrong;

    SettingRow(Setting setting, Runnable changed) {
        this.setting = setting;
        input = new Input(
                setting,
                setting.key().replace(PolicyJson.KNOB_PREFIX, ""),
                setting.knob() ? "not set here" : null,
                () -> {
                    edited();
                    changed.run();
                });
        title = Widgets.line(setting.title(), "setting-title");
        title.setLabelFor(input.view());
        title.setMinWidth(setting.knob() ? 250 : 150);
        unset = Widgets.small("Unset on all", () -> {
            enter(PolicyKeys.UNSET);
            changed.run();
        });
        unset.managedProperty().bind(unset.visibleProperty());
        HBox row = Widgets.row(8, title, input.view(), unit, unset);
        view = new VBox(2, row, help);
    }

    Node view() {
        return view;
    }

    /** @param now null where nodes differ */
    void load(@Nullable JsonNode now) {
        value = now;
        differing = now == null;
        unset.setVisible(differing && setting.knob() && setting.choices().isEmpty());
        input.show(now);
        describe(null);
    }

    /** Shows the knob's value from the site's HTCondor configuration, unless the policy sets the knob. */
    void showSiteValue(String text) {
        if (PolicyKeys.UNSET.equals(value)) siteValue = text;
        describe(null);
    }

    void enter(JsonNode typed) {
        input.show(typed);
        read();
    }

    /** Where nodes differ, emptying the control leaves each node's value unchanged. */
    private void edited() {
        if (!differing || !input.blank()) {
            read();
            return;
        }
        touched = false;
        load(null);
    }

    private void read() {
        touched = true;
        try {
            value = PolicyKeys.canonical(Wire.JSON.createObjectNode().put(setting.key(), input.text()))
                    .get(setting.key());
            describe(null);
        } catch (BadInputException e) {
            describe(Causes.of(e).replaceFirst("^.*; expected ", "Expected ") + ".");
        }
    }

    private void describe(@Nullable String error) {
        wrong = error != null;
        help.setText(error == null ? setting.help() : Tone.CRITICAL.signed(Printable.of(error)));
        (wrong ? Tone.CRITICAL : Tone.MUTED).apply(help);
        input.view().pseudoClassStateChanged(Styles.STATE_DANGER, wrong);
        title.setText(setting.title() + (touched ? " *" : ""));
        Long bytes = setting.size() && !wrong ? SizeInput.parse(input.text()) : null;
        if (!siteValue.isEmpty() && input.text().isEmpty()) unit.setText(Printable.of(siteValue));
        else if (setting.size()) unit.setText(bytes == null ? "such as 512M or 2G" : "= " + Sizes.mib(bytes));
        else unit.setText(value == null && !setting.choices().isEmpty() ? "differs" : setting.unit());
    }

    /** The last valid value; null where nodes differ. */
    @Nullable
    JsonNode value() {
        return value;
    }

    boolean touched() {
        return touched;
    }

    boolean isInvalid() {
        return wrong;
    }
}
