package org.slotwarden.app.view.common;

import java.util.List;
import java.util.function.Supplier;
import javafx.scene.Node;
import org.slotwarden.app.filter.Filter;

/** One of the window's main views. Use from the UI thread. */
public interface Page {
    Node view();

    void focus();

    void setFilter(Filter filter);

    /** Updates the page from the fleet. Called a few times a second while the page is visible. */
    void refresh();

    List<Command> commands();

    /** The page's table as CSV. The supplier may run on any thread. */
    Supplier<String> csv();
}
