package org.slotwarden.app.incident;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.protocol.model.Cause;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.Severity;

/** A fix, with the cause that it is for. Other nodes with that cause offer the same fix with values of their own. */
public record Remedy(Cause cause, Fix fix) {
    private static final Cause NO_CAUSE = new Cause("", "");
    /**
     * Empty unless the fix can be undone, and either {@code shown} or one of the node's open findings offers it.
     *
     * @param shown the finding whose card shows the fix. A kill's card shows the fix from the finding about the reserve
     */
    public static Optional<Remedy> of(NodeState node, Finding shown, Fix fix) {
        if (!fix.action().equals(Fix.SET_KNOBS) && fix.undo() == null) return Optional.empty();
        return Stream.concat(Stream.of(shown), node.findings(null).stream())
                .filter(finding -> fix.equals(finding.fix()))
                .findFirst()
                .map(finding -> new Remedy(cause(node.name(), finding, fix), fix));
    }

    /** Ignores the cause's source for a knob, which fixes the whole node whichever job showed the fault. */
    private static Cause cause(String node, Finding finding, Fix fix) {
        return fix.action().equals(Fix.SET_KNOBS) ? new Cause(finding.kind(), "") : Cause.of(node, finding);
    }

    /** Whether the same fix can be made, as a precaution, on a node that does not have the cause. */
    public boolean suitsOthers() {
        return fix.action().equals(FindingKind.ACTION_CAP_SERVICE.action());
    }

    /** The same fix, for a node that does not have the cause. */
    public Remedy asPrecaution() {
        return new Remedy(NO_CAUSE, fix);
    }

    /** Whether a node that has these findings still calls for the fix. */
    public boolean calledFor(String node, List<Finding> open) {
        return cause.equals(NO_CAUSE) || finding(node, open).isPresent();
    }

    /** The first of a node's open findings that has this cause and offers this fix, with whatever values. */
    public Optional<Finding> finding(String node, List<Finding> open) {
        return open.stream()
                .filter(finding -> finding.fix() != null
                        && finding.fix().sameAs(fix)
                        && fix.sameAs(finding.fix())
                        && cause.equals(cause(node, finding, fix)))
                .findFirst();
    }

    /** Whether the finding offers to undo this fix, which means that the node has the fix. */
    public boolean undoneBy(Finding finding) {
        Fix undo = fix.undo();
        return undo != null && finding.fix() != null && undo.sameAs(finding.fix());
    }

    /** Whether the finding says that this fix is not in force, or that the fix's target was killed at its limit. */
    public boolean faultedBy(Finding finding) {
        return (undoneBy(finding) && finding.severity() != Severity.ADVICE)
                || (fix.target() != null
                        && finding.evidence().get("limitingCgroup") instanceof String cgroup
                        && cgroup.endsWith("/" + fix.target()));
    }

    /** For each connected node that lacks the fix, the worst finding that calls for the fix. In the fleet's order. */
    public Map<String, Finding> standing(List<NodeState> fleet) {
        Map<String, Finding> found = new LinkedHashMap<>();
        for (NodeState node : fleet)
            if (node.connected() && node.roster().findings().stream().noneMatch(this::undoneBy))
                finding(node.name(), node.findings(null)).ifPresent(finding -> found.put(node.name(), finding));
        return found;
    }
}
