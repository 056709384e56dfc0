package org.slotwarden.app.view.command;

import atlantafx.base.controls.ModalPane;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javafx.scene.Scene;
import javafx.scene.control.TextInputControl;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCombination;
import javafx.scene.input.KeyEvent;
import org.slotwarden.app.view.common.Command;

/** Runs commands by their keys. A plain character is a command only while no text field has the focus. */
public final class Keys {
    private Keys() {}

    /** @param refused receives the reason when the key of a disabled command is pressed */
    public static void install(
            Scene scene, ModalPane modal, Supplier<List<Command>> commands, Runnable escape, Consumer<String> refused) {
        BiConsumer<KeyEvent, Predicate<String>> run = (event, matches) -> commands.get().stream()
                .filter(command -> matches.test(command.keys()))
                .findFirst()
                .ifPresent(command -> {
                    event.consume();
                    if (command.whyOff() == null) command.action().run();
                    else refused.accept(command.title() + " is off: " + command.whyOff() + ".");
                });
        scene.addEventFilter(KeyEvent.KEY_PRESSED, event -> {
            if (event.getCode() == KeyCode.ESCAPE) {
                event.consume();
                if (modal.isDisplay()) modal.hide(true);
                else escape.run();
            } else if (event.isShortcutDown() && !event.getCode().isModifierKey() && !modal.isDisplay()) {
                run.accept(
                        event,
                        keys -> keys.length() > 1
                                && KeyCombination.valueOf(keys).match(event));
            }
        });
        scene.addEventFilter(KeyEvent.KEY_TYPED, event -> {
            // AltGr, which many layouts need for brackets, arrives as Control and Alt.
            boolean plain = !event.isShortcutDown() || event.isAltDown();
            if (plain && !modal.isDisplay() && !(scene.getFocusOwner() instanceof TextInputControl))
                run.accept(event, keys -> keys.length() == 1 && keys.equals(event.getCharacter()));
        });
    }
}
