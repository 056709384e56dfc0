package org.slotwarden.app.view.table;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A row and what is under it, as it should be on screen.
 *
 * @param key tells it from every other row, across updates
 * @param children null for a leaf, and empty while it is closed
 */
public record Branch<R>(
        String key, R row, boolean open, @Nullable List<Branch<R>> children) {
    public static <R> Branch<R> leaf(String key, R row) {
        return new Branch<>(key, row, false, null);
    }

    /** The children are made only if it is open. */
    public static <R> Branch<R> of(String key, R row, boolean open, Supplier<List<Branch<R>>> children) {
        return new Branch<>(key, row, open, open ? children.get() : List.of());
    }

    List<Branch<R>> shown() {
        return children == null ? List.of() : children;
    }
}
