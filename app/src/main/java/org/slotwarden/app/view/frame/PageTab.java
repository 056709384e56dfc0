package org.slotwarden.app.view.frame;

/** The window's pages. */
public enum PageTab {
    OVERVIEW("Overview"),
    FLEET("Fleet"),
    INCIDENTS("Incidents"),
    HISTORY("History"),
    CAPACITY("Capacity"),
    POLICY("Policy");

    private final String label;

    PageTab(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }

    /** Whether the page always shows the detail pane. Other pages show the pane only when something is opened in it. */
    public boolean hasPane() {
        return this == FLEET || this == INCIDENTS;
    }
}
