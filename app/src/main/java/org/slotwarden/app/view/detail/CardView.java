package org.slotwarden.app.view.detail;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.geometry.Insets;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ButtonBase;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.view.common.Offer;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.Printable;

/**
 * Displays a card: a headline, a few figures and the offers, with the details folded away. The figures change every two
 * seconds, so the view is updated in place: a button must not vanish under the pointer.
 */
final class CardView {
    private final Label title = Widgets.text("", "toned", Styles.TEXT_BOLD);
    private final Label headline = Widgets.text("", "headline");
    private final Label figures = Widgets.text("", Styles.TEXT_BOLD);
    private final Label rest = Widgets.text("");
    private final Label remedy = Widgets.text("", "hint");
    private final VBox folded = new VBox(4, rest, remedy);
    private final Label notes = Widgets.text("", Styles.TEXT_ITALIC);
    private final Label whyOff = Widgets.text("", "hint");
    private final FlowPane buttons = new FlowPane(6, 6);
    private final FlowPane links = new FlowPane(12, 2);
    private final Hyperlink fold = new Hyperlink();
    private final VBox view = new VBox(title, headline, figures, notes, whyOff, buttons, links, folded);
    private final Consumer<Offer> taken;
    private @Nullable Card shown;
    private boolean unfoldsAll;
    private boolean unfolded;

    CardView(Consumer<Offer> taken) {
        this.taken = taken;
        view.getStyleClass().add("finding-card");
        buttons.setPadding(new Insets(4, 0, 2, 0));
        Stream.of(headline, figures, rest, remedy, notes, whyOff)
                .forEach(label ->
                        label.visibleProperty().bind(label.textProperty().isNotEmpty()));
        Stream.concat(view.getChildren().stream(), Stream.of(rest, remedy))
                .forEach(part -> part.managedProperty().bind(part.visibleProperty()));
        fold.getStyleClass().add(Styles.SMALL);
        fold.setOnAction(event -> setUnfolded(!unfolded));
    }

    Node view() {
        return view;
    }

    private void setUnfolded(boolean on) {
        unfolded = on;
        fold.setText(on ? "Details ▴" : "Details ▾");
        folded.setVisible(on && (rest.isVisible() || remedy.isVisible()));
    }

    /** @param unfold whether a card that is new to this view starts unfolded */
    void show(Card card, boolean unfold) {
        if (card.equals(shown) && unfold == unfoldsAll) return;
        boolean off = card.whyOff() != null && card.offers().stream().anyMatch(Offer::changes);
        boolean couldFold = rest.isVisible() || remedy.isVisible();
        title.setText(card.tone().signed(Printable.of(card.title())));
        headline.setText(Printable.of(card.lead()));
        figures.setText(Printable.of(card.figures()));
        rest.setText(Printable.of(card.rest()));
        remedy.setText(Printable.of(requireNonNullElse(card.remedy(), "")));
        notes.setText(card.notes().stream().map(Printable::of).collect(joining("\n")));
        whyOff.setText(off ? "Changes are off: " + card.whyOff() + "." : "");
        card.tone().apply(title);
        card.tone().apply(view);
        boolean canFold = rest.isVisible() || remedy.isVisible();
        boolean startsAnew = shown == null || !shown.title().equals(card.title()) || unfold != unfoldsAll;
        setUnfolded(startsAnew ? unfold : unfolded);
        if (shown == null
                || canFold != couldFold
                || !shown.offers().equals(card.offers())
                || !Objects.equals(shown.whyOff(), card.whyOff())) showOffers(card, off, canFold);
        unfoldsAll = unfold;
        shown = card;
    }

    /** Offers that change a node are buttons; other offers are links. */
    private void showOffers(Card card, boolean off, boolean canFold) {
        buttons.getChildren()
                .setAll(card.offers().stream()
                        .filter(Offer::changes)
                        .map(offer -> control(new Button(), offer, off))
                        .toList());
        links.getChildren()
                .setAll(card.offers().stream()
                        .filter(offer -> !offer.changes())
                        .map(offer -> control(new Hyperlink(), offer, false))
                        .toList());
        if (canFold) links.getChildren().add(0, fold);
        Stream.of(buttons, links)
                .forEach(row -> row.setVisible(!row.getChildren().isEmpty()));
    }

    private Node control(ButtonBase control, Offer offer, boolean off) {
        control.setText(Printable.of(offer.label()));
        control.setMnemonicParsing(false);
        control.setOnAction(event -> taken.accept(offer));
        control.getStyleClass().add(Styles.SMALL);
        if (offer instanceof Offer.Fixing || offer instanceof Offer.HeldList)
            control.getStyleClass().add(Styles.ACCENT);
        if (offer instanceof Offer.Fixing fixing && fixing.fix().destroys()) Widgets.markDestructive(control);
        control.setDisable(off);
        return control;
    }
}
