package org.slotwarden.app.view.detail;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import javafx.scene.Node;
import javafx.scene.layout.VBox;
import org.slotwarden.app.view.common.Offer;

/** Cards, one under another. */
final class CardList {
    private final VBox view = new VBox(12);
    private final List<CardView> cards = new ArrayList<>();
    private final Consumer<Offer> taken;

    CardList(Consumer<Offer> taken) {
        this.taken = taken;
        view.managedProperty().bind(view.visibleProperty());
    }

    Node view() {
        return view;
    }

    /** @param unfold whether cards start unfolded */
    void show(List<Card> next, boolean unfold) {
        while (cards.size() > next.size())
            view.getChildren().remove(cards.remove(cards.size() - 1).view());
        while (cards.size() < next.size()) {
            CardView card = new CardView(taken);
            cards.add(card);
            view.getChildren().add(card.view());
        }
        for (int i = 0; i < next.size(); i++) cards.get(i).show(next.get(i), unfold);
        view.setVisible(!next.isEmpty());
    }
}
