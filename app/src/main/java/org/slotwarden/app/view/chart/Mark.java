package org.slotwarden.app.view.chart;

import org.slotwarden.styles.Tone;

/** An event on the time axis. */
record Mark(long atMillis, Tone tone, String title) {}
