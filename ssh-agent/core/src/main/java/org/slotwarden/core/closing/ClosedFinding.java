package org.slotwarden.core.closing;

import org.jspecify.annotations.Nullable;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.protocol.model.Closure;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.text.Sizes;

/** The finding that is open while Slotwarden keeps a node closed. */
public final class ClosedFinding {
    private ClosedFinding() {}

    public static Finding of(Closure closure, long nowMillis) {
        return FindingKind.NODE_CLOSED
                .of(
                        (closure.automatic()
                                        ? "This node closed itself"
                                        : closure.actor().describe() + " closed this node")
                                + " to new jobs: " + closure.reason(),
                        reopening(closure, nowMillis),
                        new Evidence()
                                .with("sinceMillis", closure.sinceMillis())
                                .with("reopenMillis", closure.reopenMillis())
                                .build())
                .offering("Reopen it", null);
    }

    private static @Nullable String reopening(Closure closure, long nowMillis) {
        if (closure.quietMillis() != null)
            return "It reopens by itself once the cause has stayed away for " + Sizes.duration(closure.quietMillis())
                    + ".";
        if (closure.reopenMillis() == null) return null;
        if (closure.due(nowMillis)) return "Its time is up. It reopens as soon as no task is stuck.";
        long wholeMinutesMillis = (closure.reopenMillis() - nowMillis + 59_999) / 60_000 * 60_000;
        return "It reopens by itself in " + Sizes.duration(wholeMinutesMillis) + ".";
    }
}
