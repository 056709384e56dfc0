package org.slotwarden.app.view.table;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A row and its children, as they should appear on screen.
 *
 * @param key identifies the row across updates; unique in the tree
 * @param children null for a leaf, and empty while the branch is closed
 */
public record Branch<R>(
        String key, R row, boolean open, @Nullable List<Branch<R>> children) {
    public static <R> Branch<R> leaf(String key, R row) {
        return new Branch<>(key, row, false, null);
    }

    /** Builds the children only if the branch is open. */
    public static <R> Branch<R> of(String key, R row, boolean open, Supplier<List<Branch<R>>> children) {
        return new Branch<>(key, row, open, open ? children.get() : List.of());
    }

    List<Branch<R>> shown() {
        return children == null ? List.of() : children;
    }
}
