package org.slotwarden.app.view.overview;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.view.tree.Row;
import org.slotwarden.app.view.tree.Rows;
import org.slotwarden.styles.Tone;

/**
 * One node on the heat map.
 *
 * @param share the fraction of the tile that is filled, so that colour is not the only cue
 * @param value the short text of the figure that colours the tile
 */
record Tile(
        String node,
        String group,
        Tone tone,
        boolean stale,
        double share,
        String value,
        String readout,
        boolean takesJobs) {
    /** What tiles are coloured by. */
    enum Measure {
        FINDING("Worst finding", "● critical   ◆ warning   ⊘ closed or draining   ✕ not connected"),
        MEMORY("Memory", "Memory in use:   ◆ from 90%   ● from 97%"),
        PRESSURE("Pressure", "Time waiting for memory:   ◆ from 10%   ● from 40%");

        final String legend;
        private final String label;

        Measure(String label, String legend) {
            this.label = label;
            this.legend = legend;
        }

        @Override
        public String toString() {
            return label;
        }
    }

    static Tile of(NodeState node, Measure measure, long nowMillis) {
        Row row = Rows.node(node, nowMillis);
        Long share = row.bar() == null ? null : row.bar().percentOf(node.totalBytes());
        Double memory = share == null ? null : (Double) share.doubleValue();
        Double pressure =
                node.roster().node() == null ? null : node.roster().node().pressurePercent();
        String readout = node.name() + ": "
                + (node.stale()
                        ? row.state()
                        : "memory " + percent(memory) + " of " + row.limit() + ", pressure " + percent(pressure) + ", "
                                + row.job()
                                + (row.state().isEmpty()
                                        ? ""
                                        : ", " + row.tone().signed(row.state())));
        if (node.stale()) return new Tile(node.name(), node.group(), Tone.MUTED, true, 0, "offline", readout, true);
        return switch (measure) {
            case FINDING ->
                new Tile(node.name(), node.group(), row.tone(), false, 0, row.state(), readout, takesJobs(node));
            case MEMORY -> graded(node, memory, 90, 97, readout);
            case PRESSURE -> graded(node, pressure, 10, 40, readout);
        };
    }

    private static Tile graded(NodeState node, @Nullable Double percent, int warning, int critical, String readout) {
        double known = requireNonNullElse(percent, 0.0);
        Tone tone = known >= critical ? Tone.CRITICAL : known >= warning ? Tone.WARNING : Tone.MUTED;
        return new Tile(
                node.name(),
                node.group(),
                tone,
                false,
                Math.min(1, known / 100),
                percent(percent),
                readout,
                takesJobs(node));
    }

    private static boolean takesJobs(NodeState node) {
        return !node.closed() && !node.draining();
    }

    private static String percent(@Nullable Double value) {
        return value == null ? "?" : Math.round(value) + "%";
    }
}
