package org.slotwarden.app.fleet;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.wire.Wire;

/** Which agent a node has, as far as the console knows. */
public record AgentKind(Presence presence, @Nullable String version) {
    public static final AgentKind UNKNOWN = new AgentKind(Presence.UNKNOWN, null);

    /** Why an outdated agent is only watched: the agent may not understand a request, or may misinterpret it. */
    public static final String OUTDATED = "its agent is older than this console, and needs an upgrade";

    public enum Presence {
        UNKNOWN,
        INSTALLED,
        /** No agent is installed, and the console runs one for the length of the connection. */
        TEMPORARY,
        MISSING,
        /** No agent is installed, and there is no Java to run a temporary agent. */
        NO_JAVA
    }

    public boolean missing() {
        return presence != Presence.UNKNOWN && presence != Presence.INSTALLED;
    }

    /** Whether the installed agent's release is older than this console's. */
    public boolean outdated() {
        return olderThan(Wire.RELEASE);
    }

    boolean olderThan(String release) {
        return presence == Presence.INSTALLED
                && version != null
                && numbered(version)
                && NaturalOrder.compare(version, release) < 0;
    }

    private static boolean numbered(String version) {
        return !version.isEmpty() && Character.isDigit(version.charAt(0));
    }

    /** The values that the filter term "agent:" matches. */
    public List<String> names() {
        if (missing()) return List.of("missing");
        if (version == null) return List.of("unknown");
        return List.of(outdated() ? "outdated" : "current", version);
    }
}
