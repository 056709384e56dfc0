package org.slotwarden.app.view.chart;

/** The time that a plot covers. */
record Span(long fromMillis, long toMillis) {
    long millis() {
        return toMillis - fromMillis;
    }

    boolean has(long atMillis) {
        return atMillis >= fromMillis && atMillis <= toMillis;
    }
}
