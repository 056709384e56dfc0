package org.slotwarden.app.view.chart;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.slotwarden.styles.Tone;

/** An event on the time axis. */
record Mark(long atMillis, Tone tone, String title) {
    /** The marks that are far enough apart to draw their signs. Among marks that are too close, the most severe wins. */
    static List<Mark> apart(List<Mark> marks, long leastMillis) {
        List<Mark> kept = new ArrayList<>();
        for (Mark mark : marks.stream()
                .sorted(Comparator.comparing(Mark::tone).reversed())
                .toList())
            if (kept.stream().allMatch(other -> Math.abs(other.atMillis - mark.atMillis) >= leastMillis))
                kept.add(mark);
        return kept;
    }
}
