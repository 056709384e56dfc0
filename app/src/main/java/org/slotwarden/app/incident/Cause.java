package org.slotwarden.app.incident;

import java.util.List;
import org.slotwarden.protocol.model.Finding;

/**
 * What incidents on different nodes can have in common: a kind, and the file server or the owner behind it.
 *
 * @param source empty where the kind says it all
 */
public record Cause(String kind, String source) {
    public static Cause of(String node, Finding finding) {
        String kind = finding.kind();
        Object server = finding.evidence().get("server");
        if (kind.equals("stuck.filesystem") && server != null) return new Cause(kind, "server " + server);
        boolean ownersDoing = kind.startsWith("job.")
                || List.of("oom.job-limit", "oom.nested", "action.hold", "action.would-hold", "action.ended")
                        .contains(kind);
        if (ownersDoing && finding.owner() != null) return new Cause(kind, "owner " + finding.owner());
        // With no server or owner to go by, nothing says that two nodes share a cause.
        boolean unknown = ownersDoing
                || (kind.startsWith("action.") && !kind.endsWith("-node"))
                || List.of("stuck.filesystem", "stuck.other", "oom.unknown").contains(kind);
        return new Cause(kind, unknown ? "node " + node : "");
    }

    /** Whether the source is a server or an owner. */
    public boolean shared() {
        return !source.isEmpty() && !source.startsWith("node ");
    }
}
