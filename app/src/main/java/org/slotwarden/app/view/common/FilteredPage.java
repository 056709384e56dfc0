package org.slotwarden.app.view.common;

import javafx.scene.Node;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;
import org.slotwarden.app.filter.Filter;

/** A one-column page that is rebuilt when the filter changes. */
public abstract class FilteredPage implements Page {
    protected final VBox view = new VBox();
    protected Filter filter = Filter.NONE;
    private Node main = view;

    /** @param main the part that takes the spare height and the focus */
    protected final void stack(Node main, Node... parts) {
        this.main = main;
        VBox.setVgrow(main, Priority.ALWAYS);
        view.getChildren().setAll(parts);
    }

    protected abstract void rebuild();

    @Override
    public final Node view() {
        return view;
    }

    @Override
    public final void focus() {
        main.requestFocus();
    }

    @Override
    public void setFilter(Filter next) {
        filter = next;
        rebuild();
    }
}
