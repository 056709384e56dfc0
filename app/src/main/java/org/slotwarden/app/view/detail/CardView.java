package org.slotwarden.app.view.detail;

import atlantafx.base.theme.Styles;
import java.util.Objects;
import java.util.function.Consumer;
import javafx.geometry.Insets;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.view.common.Offer;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.styles.Tone;

/** A card on screen. Its figures change every two seconds, so it is updated in place: a button must not vanish under the pointer. */
final class CardView {
    private final VBox view = Widgets.card(Tone.PLAIN, "", "", null);
    private final FlowPane buttons = new FlowPane(6, 6);
    private final Consumer<Offer> taken;
    private @Nullable Card shown;

    CardView(Consumer<Offer> taken) {
        this.taken = taken;
        buttons.setPadding(new Insets(4, 0, 0, 0));
        buttons.managedProperty().bind(buttons.visibleProperty());
        view.getChildren().setAll(new VBox(), buttons);
    }

    Node view() {
        return view;
    }

    void show(Card card) {
        if (card.equals(shown)) return;
        VBox text = Widgets.card(card.tone(), card.title(), card.summary(), card.remedy());
        text.getStyleClass().clear();
        text.setSpacing(4);
        card.notes().forEach(note -> text.getChildren().add(Widgets.text(note, Styles.TEXT_ITALIC)));
        boolean off = card.whyOff() != null && card.offers().stream().anyMatch(Offer::changes);
        if (off) text.getChildren().add(Widgets.text("Changes are off: " + card.whyOff() + ".", "hint"));
        view.getChildren().set(0, text);
        card.tone().apply(view);
        if (shown == null || !shown.offers().equals(card.offers()) || !Objects.equals(shown.whyOff(), card.whyOff())) {
            buttons.getChildren()
                    .setAll(card.offers().stream()
                            .map(offer -> button(offer, off))
                            .toList());
            buttons.setVisible(!card.offers().isEmpty());
        }
        shown = card;
    }

    private Button button(Offer offer, boolean off) {
        Button button = Widgets.button(Printable.of(offer.label()), () -> taken.accept(offer));
        button.setMnemonicParsing(false);
        button.getStyleClass().add(Styles.SMALL);
        if (offer instanceof Offer.Fixing || offer instanceof Offer.HeldList)
            button.getStyleClass().add(Styles.ACCENT);
        button.setDisable(off && offer.changes());
        return button;
    }
}
