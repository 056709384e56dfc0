package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * Records that a node takes no new jobs, and why.
 *
 * @param reopenMillis null unless an operator closed it for a time
 * @param quietMillis for a node that closed itself, how long the cause must stay away before it reopens; else null
 */
public record Closure(
        long sinceMillis,
        Actor actor,
        String reason,
        @Nullable Long reopenMillis,
        @Nullable Long quietMillis) {
    public static Closure byItself(long sinceMillis, String reason, long quietMillis) {
        return new Closure(sinceMillis, new Actor("Slotwarden", null), reason, null, quietMillis);
    }

    public boolean automatic() {
        return quietMillis != null;
    }

    public boolean due(long nowMillis) {
        return reopenMillis != null && nowMillis >= reopenMillis;
    }
}
