package org.slotwarden.core.closing;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Severity;

/** Which findings close a node under a policy, and for how long. Shared by the live agent and the preview. */
public final class ClosingRule {
    /** The kinds that "recommended" stands for in closeOn, and that the policy editor's one check box selects. */
    public static final List<String> RECOMMENDED = ids(
            FindingKind.STUCK_FILESYSTEM,
            FindingKind.STUCK_GPU,
            FindingKind.NODE_SCRATCH,
            FindingKind.NODE_DISK_ERRORS,
            FindingKind.NODE_MEMORY_ERRORS,
            FindingKind.NODE_BLACK_HOLE);

    public static final List<String> ALLOWED = Stream.concat(
                    RECOMMENDED.stream(), ids(FindingKind.OOM_NODE, FindingKind.CONTAINMENT_NONE).stream())
            .toList();

    /** Closures within this time make the next one last longer. */
    public static final long MEMORY_MILLIS = 86_400_000;

    /** A new agent takes up to two and a half minutes to see a hang on FUSE again. */
    public static final long FIRST_QUIET_MILLIS = 180_000;

    private static final long LONGEST_QUIET_MILLIS = 4 * 3_600_000;

    private ClosingRule() {}

    private static List<String> ids(FindingKind... kinds) {
        return Stream.of(kinds).map(FindingKind::id).toList();
    }

    /** The finding that closes the node, or null. */
    public static @Nullable Finding cause(Collection<Finding> open, List<String> kinds) {
        List<Finding> named =
                open.stream().filter(finding -> keepsClosed(finding, kinds)).toList();
        return named.stream()
                .filter(finding -> faultsTheNode(finding, named))
                .findFirst()
                .orElse(null);
    }

    /** Ignores a hang whose cause is unknown, or that is on a user's own FUSE mount. */
    public static boolean keepsClosed(Finding finding, List<String> kinds) {
        if (!kinds.contains(finding.kind()) || finding.severity() == Severity.ADVICE) return false;
        Object waitsFor = finding.evidence().get("waitsFor");
        return !finding.is(FindingKind.Family.STUCK)
                || finding.onSiteMount()
                || (waitsFor != null && !waitsFor.equals("fuse"));
    }

    /** One owner's load can stall that owner's jobs on a local disk or a GPU, so require several owners or a hardware error. */
    private static boolean faultsTheNode(Finding finding, List<Finding> all) {
        if (!finding.is(FindingKind.Family.STUCK) || finding.onSiteMount()) return true;
        return all.stream()
                                .filter(other -> Objects.equals(
                                        other.evidence().get("waitsFor"),
                                        finding.evidence().get("waitsFor")))
                                .map(Finding::owner)
                                .filter(Objects::nonNull)
                                .distinct()
                                .count()
                        > 1
                || hardwareXid(finding);
    }

    /**
     * NVIDIA's Xid 48 and 95 are GPU memory faults, 79 is a GPU that has gone, and 119 and 120 are firmware faults. Most other Xids
     * are caused by jobs.
     */
    private static boolean hardwareXid(Finding finding) {
        return finding.evidence().get("xids") instanceof List<?> xids
                && xids.stream()
                        .anyMatch(xid -> String.valueOf(xid).matches("Xid \\([^)]*\\): (48|79|95|119|120)\\b.*"));
    }

    /** How long the cause must be absent before the node reopens. Each recent closure triples the time. */
    public static long quietMillis(long recentClosures) {
        return (long) Math.min(LONGEST_QUIET_MILLIS, FIRST_QUIET_MILLIS * Math.pow(3, (double) recentClosures));
    }
}
