package org.slotwarden.protocol.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the agent knows of a node beyond its runs. It changes slowly.
 *
 * @param setup the settings that decide whether jobs get cgroups, for comparing nodes
 * @param knobs the values in HTCondor's configuration of the knobs that a policy can set; unset knobs are left out
 * @param overcommitted null unless jobs claim more memory than the node offers without safe overcommit
 * @param draining true while the startd takes no new jobs because it drains or waits to restart; else null
 * @param temporaryUntilMillis when the last temporary change of its policy ends
 */
@RecordBuilder
public record NodeHealth(
        @Nullable ReserveReport reserve,
        @Nullable ScheddReport schedd,
        @Nullable Cleanup cleanup,
        @Nullable Closure closed,
        Map<String, String> setup,
        @Nullable Map<String, String> knobs,
        @Nullable Overcommitted overcommitted,
        @Nullable Boolean draining,
        @Nullable Long temporaryUntilMillis)
        implements NodeHealthBuilder.With {
    public static final NodeHealth UNKNOWN = new NodeHealth(null, null, null, null, Map.of(), null, null, null, null);

    /** @param baseBytes what the node hands out without safe overcommit */
    public record Overcommitted(long claimedBytes, long baseBytes) {}

    public NodeHealth withWork(
            @Nullable Cleanup underWay,
            @Nullable Closure closure,
            @Nullable Overcommitted claims,
            @Nullable Long untilMillis) {
        return with().cleanup(underWay)
                .closed(closure)
                .overcommitted(claims)
                .temporaryUntilMillis(untilMillis)
                .build();
    }

    public NodeHealth whileDraining() {
        return withDraining(true);
    }
}
