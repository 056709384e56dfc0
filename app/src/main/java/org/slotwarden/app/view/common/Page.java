package org.slotwarden.app.view.common;

import java.util.List;
import java.util.function.Supplier;
import javafx.scene.Node;
import org.slotwarden.app.filter.Filter;

/** One of the window's main views. For the UI thread. */
public interface Page {
    Node view();

    void focus();

    void setFilter(Filter filter);

    /** Catches up with the fleet. It is called a few times a second while the page is on show. */
    void refresh();

    List<Command> commands();

    /** Makes its table, on any thread. */
    Supplier<String> csv();
}
