package org.slotwarden.app.view.tree;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.view.common.Bar;
import org.slotwarden.protocol.model.Figure;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.styles.Tone;

/**
 * One line of the fleet tree.
 *
 * @param nodes the nodes that an action on this row applies to; a single node for rows below a group
 * @param run null for rows above a slot
 * @param mode Slotwarden's mode on a node's row; empty on other rows
 */
public record Row(
        Level level,
        List<String> nodes,
        @Nullable RunSummary run,
        String name,
        String job,
        String owner,
        Figures figures,
        String state,
        Tone tone,
        boolean stale,
        String mode) {
    /** What a row stands for. */
    public enum Level {
        GROUP,
        NODE,
        SLOT,
        SUB_CGROUP,
        PROCESS,
        /** A row that only shows a message. */
        NOTE
    }

    /** Null is unknown, and {@code Long.MAX_VALUE} unlimited. */
    public record Figures(
            @Nullable Bar bar,
            @Nullable Long usedBytes,
            @Nullable Long limitBytes,
            @Nullable Long cacheBytes,
            @Nullable Long swapBytes,
            @Nullable Map<String, Long> declared) {
        static final Figures UNKNOWN = new Figures(null, null, null, null, null, null);

        /** Combines a {@link Figure} across jobs: the largest percentage, the soonest time, or else the sum. */
        static long combine(Figure figure, long one, long other) {
            return switch (figure.unit()) {
                case PERCENT -> Math.max(one, other);
                case SECONDS_LEFT -> one == 0 || other == 0 ? one + other : Math.min(one, other);
                case BYTES, COUNT, CENTICORES -> one + other;
            };
        }
    }

    static Row note(List<String> nodes, @Nullable RunSummary run, String text) {
        return new Row(Level.NOTE, nodes, run, text, "", "", Figures.UNKNOWN, "", Tone.MUTED, true, "");
    }

    /** Empty on a group's row. */
    public String node() {
        return level == Level.GROUP || nodes.isEmpty() ? "" : nodes.get(0);
    }

    public @Nullable String runId() {
        return run == null ? null : run.runId();
    }

    public @Nullable Bar bar() {
        return figures.bar();
    }

    public String used() {
        if (level == Level.NOTE) return "";
        return (level == Level.SLOT && run != null && Boolean.TRUE.equals(run.approximate()) ? "~" : "")
                + Sizes.brief(figures.usedBytes());
    }

    public String limit() {
        return Objects.equals(figures.limitBytes(), Long.MAX_VALUE) ? "unlimited" : size(figures.limitBytes());
    }

    /** A process has no figure but its resident size. */
    String size(@Nullable Long bytes) {
        return level == Level.NOTE || level == Level.PROCESS ? "" : Sizes.brief(bytes);
    }
}
