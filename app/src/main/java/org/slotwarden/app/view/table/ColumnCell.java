package org.slotwarden.app.view.table;

import static java.util.Objects.requireNonNull;

import java.util.function.Function;
import javafx.css.PseudoClass;
import javafx.scene.AccessibleAttribute;
import javafx.scene.control.ContentDisplay;
import javafx.scene.control.TreeTableCell;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.view.common.Bar;
import org.slotwarden.app.view.common.MemoryBar;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.styles.Tone;

/** Shows one column of a row. */
final class ColumnCell<R> extends TreeTableCell<String, R> {
    private static final PseudoClass STRONG = PseudoClass.getPseudoClass("strong");
    private static final PseudoClass FAINT = PseudoClass.getPseudoClass("faint");

    final Column<R> column;
    private final Function<R, LiveTree.Weight> weight;
    private final @Nullable MemoryBar bar;

    ColumnCell(Column<R> column, Function<R, LiveTree.Weight> weight) {
        this.column = column;
        this.weight = weight;
        bar = column.bar() == null ? null : new MemoryBar();
        if (column.tone() != null) getStyleClass().add("toned");
        if (bar != null) {

            setGraphic(bar);
            setContentDisplay(ContentDisplay.GRAPHIC_ONLY);
        }
    }

    @Override
    protected void updateItem(@Nullable R row, boolean empty) {
        super.updateItem(row, empty);
        LiveTree.Weight rowWeight = row == null ? LiveTree.Weight.NORMAL : weight.apply(row);
        pseudoClassStateChanged(STRONG, rowWeight == LiveTree.Weight.STRONG);
        pseudoClassStateChanged(FAINT, rowWeight == LiveTree.Weight.FAINT);
        if (bar != null) {
            Bar shown = row == null ? null : requireNonNull(column.bar()).apply(row);
            bar.setVisible(shown != null);
            if (shown != null) bar.show(shown);
            return;
        }
        Tone tone = row == null || column.tone() == null
                ? Tone.PLAIN
                : column.tone().apply(row);
        setText(row == null ? null : tone.signed(Printable.of(column.text().apply(row))));
        if (column.tone() != null) tone.apply(this);
    }

    @Override
    protected void layoutChildren() {
        if (bar != null) bar.setPrefWidth(getWidth() - snappedLeftInset() - snappedRightInset());
        super.layoutChildren();
    }

    @Override
    public Object queryAccessibleAttribute(AccessibleAttribute attribute, Object... parameters) {
        return attribute == AccessibleAttribute.TEXT && bar != null && getItem() != null
                ? column.text().apply(getItem())
                : super.queryAccessibleAttribute(attribute, parameters);
    }
}
