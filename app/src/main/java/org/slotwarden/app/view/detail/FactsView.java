package org.slotwarden.app.view.detail;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.Printable;

/** Sections of labels and values. Values change every two seconds, so they are updated in place. */
final class FactsView {
    private final VBox view = new VBox(12);
    private final List<Label> values = new ArrayList<>();
    private List<List<String>> labels = List.of();

    Node view() {
        return view;
    }

    void show(Map<String, Map<String, String>> sections) {
        List<List<String>> next = sections.entrySet().stream()
                .map(section -> Stream.concat(Stream.of(section.getKey()), section.getValue().keySet().stream())
                        .toList())
                .toList();
        if (!next.equals(labels)) {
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
        VBox section = new VBox(4, Widgets.line(titleAndLabels.get(0).toUpperCase(Locale.ROOT), "section"));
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
        return section;
    }
}
