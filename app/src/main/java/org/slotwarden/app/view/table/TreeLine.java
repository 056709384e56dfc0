package org.slotwarden.app.view.table;

import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.control.TreeItem;

/** A row's place in the tree. The row is kept apart from the item's value, since setting that makes JavaFX rebuild every cell. */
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
