package org.slotwarden.app.fleet;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.NodeHealth;
import org.slotwarden.protocol.model.NodeSummary;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.wire.Roster;

/**
 * What the pool's collector says of a node. Users can forge this data, so it only decides which nodes the console looks at.
 *
 * @param mode null if no agent publishes there
 * @param worst null for no finding
 * @param silent whether the agent had stopped sampling
 * @param gone whether the collector has stopped listing the node
 */
public record Hint(
        @Nullable String mode,
        @Nullable String version,
        @Nullable Severity worst,
        List<String> kinds,
        @Nullable Long jobs,
        @Nullable Long totalBytes,
        @Nullable Long availableBytes,
        boolean silent,
        boolean gone) {
    public static final Hint NONE = new Hint(null, null, null, List.of(), null, null, null, false, false);
    public static final Hint GONE = new Hint(null, null, null, List.of(), null, null, null, false, true);

    /** Null if the hint gives no reason to connect to the node. */
    public @Nullable Severity trouble() {
        return silent || gone ? Severity.WARNING : worst == Severity.ADVICE ? null : worst;
    }

    Roster roster() {
        return mode == null || silent
                ? Roster.EMPTY
                : new Roster(
                        new NodeSummary(null, mode, 0, totalBytes, availableBytes, List.of(), null),
                        Map.of(),
                        Map.of(),
                        List.of(),
                        NodeHealth.UNKNOWN);
    }
}
