package org.slotwarden.app.view.common;

import io.soabase.recordbuilder.core.RecordBuilder;
import javafx.scene.control.MenuItem;
import javafx.scene.input.KeyCombination;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.text.Printable;

/**
 * Something that the operator can do, from a menu, the palette or a key.
 *
 * @param keys a character, or a combination such as "Shortcut+K"; empty for none
 * @param whyOff why the command is disabled, or null if it is enabled
 */
@RecordBuilder
public record Command(String title, String keys, @Nullable String whyOff, Runnable action, boolean destructive)
        implements CommandBuilder.With {
    public Command(String title, String keys, @Nullable String whyOff, Runnable action) {
        this(title, keys, whyOff, action, false);
    }

    public static Command of(String title, Runnable action) {
        return new Command(title, "", null, action);
    }

    public static Command of(String title, String keys, Runnable action) {
        return new Command(title, keys, null, action);
    }

    public Command off(@Nullable String why) {
        return withWhyOff(why);
    }

    /** A copy whose button is red. */
    public Command asDestructive() {
        return withDestructive(true);
    }

    /** The shortcut as this platform displays it. */
    public String keysText() {
        return keys.length() <= 1 ? keys : KeyCombination.valueOf(keys).getDisplayText();
    }

    public MenuItem menuItem() {
        MenuItem item = new MenuItem(
                Printable.of(whyOff == null ? title : title + " (off: " + whyOff.replaceFirst(":.*", "") + ")"));
        item.setMnemonicParsing(false);
        item.setDisable(whyOff != null);
        item.setOnAction(event -> action.run());
        return item;
    }
}
