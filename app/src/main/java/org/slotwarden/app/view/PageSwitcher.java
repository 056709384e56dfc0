package org.slotwarden.app.view;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import org.slotwarden.app.view.common.Page;
import org.slotwarden.app.view.common.StatusLine;
import org.slotwarden.app.view.detail.DetailPane;
import org.slotwarden.app.view.frame.FilterBox;
import org.slotwarden.app.view.frame.PageTab;
import org.slotwarden.app.view.frame.Panes;
import org.slotwarden.app.view.frame.TopBar;

/** Knows which page is open, and lays out the feed and the detail pane around that page. */
final class PageSwitcher {
    private final Map<PageTab, Page> pages;
    private final Panes panes;
    private final TopBar top;
    private final FilterBox filter;
    private final DetailPane details;
    private final StatusLine status;
    private PageTab tab = PageTab.OVERVIEW;
    /** Whether the operator has opened the detail pane since the page was opened. */
    private boolean paneOpened;

    PageSwitcher(
            Map<PageTab, Page> pages,
            Panes panes,
            TopBar top,
            FilterBox filter,
            DetailPane details,
            StatusLine status) {
        this.pages = pages;
        this.panes = panes;
        this.top = top;
        this.filter = filter;
        this.details = details;
        this.status = status;
    }

    PageTab tab() {
        return tab;
    }

    Page page() {
        return requireNonNull(pages.get(tab));
    }

    boolean showsPane() {
        return tab.hasPane() || paneOpened;
    }

    /** Whether the detail pane is open on a page that normally hides the pane. */
    boolean showsExtraPane() {
        return paneOpened && !tab.hasPane();
    }

    void open(PageTab next) {
        // Hidden pages miss filter changes (except the tree and the feed), so pass the filter on now.
        if (next != tab && !next.hasPane()) requireNonNull(pages.get(next)).setFilter(filter.filter());
        if (next != tab) paneOpened = false;
        tab = next;
        top.select(next);
        arrange();
        // A split pane adds its items to the scene only once it has its skin.
        panes.view().applyCss();
        page().refresh();
        page().focus();
    }

    /** Turns to the tree if the filter looks up a job, whose answer needs the detail pane. The filter keeps the focus. */
    void followFilter() {
        if (filter.filter().job().isPresent() && !tab.hasPane()) {
            tab = PageTab.FLEET;
            top.select(tab);
        }
        arrange();
    }

    void setPaneOpened(boolean opened) {
        paneOpened = opened;
        arrange();
    }

    /** A job lookup widens the detail pane and hides the feed. */
    private void arrange() {
        boolean job = filter.filter().job().isPresent();
        panes.show(
                page().view(),
                tab == PageTab.FLEET && !job,
                job ? Panes.Pane.WIDE : showsPane() ? Panes.Pane.BESIDE : Panes.Pane.HIDDEN);
        status.setMemoryBars(showsPane());
        details.setClosable(!job && !tab.hasPane());
    }
}
