package org.slotwarden.app.view.detail;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.Printable;

/** Sections of labels and values. Values change every two seconds, so they are updated in place. */
final class FactsView {
    private static final Set<String> FOLDED = Set.of(IncidentDetails.EVIDENCE, IncidentDetails.RECORD);

    private final VBox view = new VBox(12);
    private final List<Label> values = new ArrayList<>();
    private List<List<String>> labels = List.of();
    private boolean unfolds;

    Node view() {
        return view;
    }

    /** @param unfold whether an incident's evidence and record start unfolded */
    void show(Map<String, Map<String, String>> sections, boolean unfold) {
        List<List<String>> next = sections.entrySet().stream()
                .map(section -> Stream.concat(Stream.of(section.getKey()), section.getValue().keySet().stream())
                        .toList())
                .toList();
        if (!next.equals(labels) || unfold != unfolds) {
            unfolds = unfold;
            labels = next;
            values.clear();
            view.getChildren()
                    .setAll(next.stream()
                            .filter(section -> section.size() > 1)
                            .map(this::section)
                            .toList());
        }
        Iterator<Label> each = values.iterator();
        sections.values()
                .forEach(facts -> facts.values().forEach(value -> each.next().setText(Printable.of(value))));
    }

    private Node section(List<String> titleAndLabels) {
        String title = titleAndLabels.get(0);
        VBox section = new VBox(4);
        for (String text : titleAndLabels.subList(1, titleAndLabels.size())) {
            Label label = Widgets.line(text, "hint");
            label.setMinWidth(Region.USE_PREF_SIZE);
            label.setMaxWidth(220);
            Label value = Widgets.text("", "value");
            value.setMaxWidth(Double.MAX_VALUE);
            HBox.setHgrow(value, Priority.ALWAYS);
            label.setLabelFor(value);
            values.add(value);
            section.getChildren().add(new HBox(16, label, value));
        }
        if (!FOLDED.contains(title))
            return new VBox(4, Widgets.line(title.toUpperCase(Locale.ROOT), "section"), section);
        Hyperlink fold = new Hyperlink();
        fold.textProperty().bind(section.visibleProperty().map(shown -> title + (shown ? " ▴" : " ▾")));
        fold.setOnAction(event -> section.setVisible(!section.isVisible()));
        section.managedProperty().bind(section.visibleProperty());
        section.setVisible(unfolds);
        return new VBox(4, fold, section);
    }
}
