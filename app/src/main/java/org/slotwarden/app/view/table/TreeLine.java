package org.slotwarden.app.view.table;

import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.control.TreeItem;

/** The tree item for a row. The row is not the item's value, because setting the value makes JavaFX rebuild every cell. */
public final class TreeLine<R> extends TreeItem<String> {
    final ObjectProperty<R> row;
    boolean leaf;

    TreeLine(Branch<R> branch) {
        super(branch.key());
        row = new SimpleObjectProperty<>(branch.row());
        leaf = branch.children() == null;
    }

    @SuppressWarnings("unchecked") // A tree holds lines of one type.
    static <R> TreeLine<R> of(TreeItem<String> item) {
        return (TreeLine<R>) item;
    }

    public R row() {
        return row.get();
    }

    @Override
    public boolean isLeaf() {
        return leaf;
    }
}
