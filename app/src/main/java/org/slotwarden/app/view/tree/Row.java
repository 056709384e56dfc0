package org.slotwarden.app.view.tree;

import org.jspecify.annotations.Nullable;
import org.slotwarden.app.view.common.Bar;
import org.slotwarden.styles.Tone;

/**
 * One line of the fleet tree, ready to show.
 *
 * @param runId null on a node's row
 * @param key tells it from its siblings across updates
 * @param mode Slotwarden's, on a node's row
 */
public record Row(
        Level level,
        String node,
        @Nullable String runId,
        String key,
        String name,
        String job,
        String owner,
        @Nullable Bar bar,
        String used,
        String limit,
        String cache,
        String state,
        Tone tone,
        boolean stale,
        String mode) {

    /** How deep a row is. */
    public enum Level {
        NODE,
        SLOT,
        PROCESS
    }

    /** A line that only says something. */
    static Row note(String node, @Nullable String runId, String text) {
        return new Row(Level.PROCESS, node, runId, "note", text, "", "", null, "", "", "", "", Tone.MUTED, true, "");
    }
}
