package org.slotwarden.app.fleet;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.wire.Wire;

/** What serves a node, as far as the console knows. */
public record AgentKind(Presence presence, @Nullable String version) {
    public static final AgentKind UNKNOWN = new AgentKind(Presence.UNKNOWN, null);

    /** Why such an agent is only watched. It may not understand a change or a question, or take it for another. */
    public static final String OUTDATED = "its agent is older than this console, and needs an upgrade";

    public enum Presence {
        UNKNOWN,
        INSTALLED,
        /** None is installed, and the console runs one for its connection. */
        TEMPORARY,
        MISSING,
        /** Nor is there a Java to run one with. */
        NO_JAVA
    }

    public boolean missing() {
        return presence != Presence.UNKNOWN && presence != Presence.INSTALLED;
    }

    /** Whether it is of an earlier release than this console. */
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

    /** As the filter knows it. */
    public List<String> names() {
        if (missing()) return List.of("missing");
        if (version == null) return List.of("unknown");
        return List.of(outdated() ? "outdated" : "current", version);
    }
}
