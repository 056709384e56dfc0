package org.slotwarden.protocol.model;

import java.util.Set;

/**
 * What incidents on different nodes can have in common: a kind, and the file server, the mount or the owner behind it.
 *
 * @param source empty where the kind alone identifies the cause
 */
public record Cause(String kind, String source) {
    private static final Set<FindingKind> OWNERS_DOING = Set.of(
            FindingKind.OOM_JOB_LIMIT,
            FindingKind.OOM_NESTED,
            FindingKind.ACTION_HOLD,
            FindingKind.ACTION_WOULD_HOLD,
            FindingKind.ACTION_ENDED);
    private static final Set<FindingKind> OF_UNKNOWN_SOURCE = Set.of(
            FindingKind.STUCK_FILESYSTEM, FindingKind.STUCK_GPU, FindingKind.STUCK_OTHER, FindingKind.OOM_UNKNOWN);

    private static final Set<FindingKind> SAME_BY_TEXT = Set.of(
            FindingKind.ACTION_RESTART_STARTD,
            FindingKind.ACTION_SET_KNOBS,
            FindingKind.ACTION_CAP_SERVICE,
            FindingKind.ACTION_UNCAP_SERVICE,
            FindingKind.ACTION_POLICY_REFUSED);
    private static final String TEXT = "text ";

    public static Cause of(String node, Finding finding) {
        String kind = finding.kind();
        Object server = finding.evidence().get("server");
        if (finding.is(FindingKind.STUCK_FILESYSTEM) && server != null) return new Cause(kind, "server " + server);
        Object mount = finding.evidence().get("mount");
        if (finding.onSiteMount())
            return new Cause(
                    kind,
                    mount != null
                            ? "mount " + mount
                            : "file system " + finding.evidence().getOrDefault("waitsFor", "unknown"));
        // Node-wide actions share a cause when their summaries are identical.
        if (finding.is(FindingKind.POLICY_CHANGED) || finding.isAny(SAME_BY_TEXT::contains))
            return new Cause(kind, TEXT + finding.summary());
        boolean ownersDoing = causedByJob(finding);
        if (ownersDoing && finding.owner() != null) return new Cause(kind, "owner " + finding.owner());
        // With no server or owner to go by, nothing says that two nodes share a cause.
        boolean unknown = ownersDoing
                || (finding.is(FindingKind.Family.ACTION)
                        && !finding.is(FindingKind.ACTION_CLOSE_NODE)
                        && !finding.is(FindingKind.ACTION_CLOSE_NODE_FOR)
                        && !finding.is(FindingKind.ACTION_REOPEN_NODE))
                || finding.isAny(OF_UNKNOWN_SOURCE::contains);
        return new Cause(kind, unknown ? "node " + node : "");
    }

    /** Whether the finding is the job's own fault, and implies no problem with the node. */
    public static boolean causedByJob(Finding finding) {
        return (finding.is(FindingKind.Family.JOB) && !finding.is(FindingKind.JOB_NOT_JUDGED))
                || finding.isAny(OWNERS_DOING::contains);
    }

    /** Whether the source is a server, a mount or an owner. */
    public boolean shared() {
        return !source.isEmpty() && !source.startsWith("node ") && !source.startsWith(TEXT);
    }
}
