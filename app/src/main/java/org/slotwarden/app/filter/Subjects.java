package org.slotwarden.app.filter;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.fleet.Runs;
import org.slotwarden.protocol.model.Figure;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.RunStates;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.model.Severity;

/** Runs, nodes and findings as filter subjects. */
public final class Subjects {
    private Subjects() {}

    /** A run, which also matches terms about its node. */
    public record OfRun(NodeState node, RunSummary run) implements Subject {
        @Override
        public @Nullable List<String> names(Field field) {
            return switch (field) {
                case OWNER -> owner(run.owner());
                case JOB -> job(run.jobId(), run.globalJobId());
                case ACCT -> dotted(Runs.accountingGroup(run));
                case SCHEDD -> dotted(Runs.schedd(run.globalJobId()));
                case SLOT -> List.of(run.slot());
                case STATE -> {
                    List<String> states = nodeStates(node);
                    states.add(run.state());
                    if (run.state().equals(RunStates.STUCK)) states.add("D");
                    yield states;
                }
                case KIND, SEVERITY -> ofFindings(field, node.findings(run.runId()));
                default -> new OfNode(node).names(field);
            };
        }

        @Override
        public List<String> texts() {
            return known(node.name(), node.group(), run.slot(), run.jobId(), run.owner(), run.accountingGroup());
        }

        @Override
        public @Nullable Long amount(Measure measure) {
            return measure.ofRun().apply(node.usage(run.runId()));
        }

        @Override
        public @Nullable Long whole(Measure measure) {
            return measure.unit() == Figure.Unit.CENTICORES
                    ? (Long) (100 * Figure.CPUS.in(node.usage(run.runId()).figures()))
                    : Runs.limitBytes(run);
        }
    }

    /** A node, apart from its runs. */
    public record OfNode(NodeState node) implements Subject {
        @Override
        public @Nullable List<String> names(Field field) {
            return switch (field) {
                case NODE -> dotted(node.name());
                case GROUP -> List.of(node.group());
                case MODE ->
                    node.roster().node() == null
                            ? List.of()
                            : List.of(node.roster().node().mode());
                case AGENT -> node.agent().names();
                case STATE -> nodeStates(node);
                case KIND ->
                    node.hint() == null
                            ? null
                            : node.hint().kinds().stream()
                                    .flatMap(kind -> dotted(kind).stream())
                                    .toList();
                case SEVERITY ->
                    node.hint() == null
                            ? null
                            : Stream.ofNullable(node.hint().worst())
                                    .map(Severity::label)
                                    .toList();
                default -> null;
            };
        }

        @Override
        public List<String> texts() {
            return List.of(node.name(), node.group());
        }

        @Override
        public @Nullable Long amount(Measure measure) {
            return measure.equals(Measure.USED) ? node.usedBytes() : null;
        }

        @Override
        public @Nullable Long whole(Measure measure) {
            return node.totalBytes();
        }
    }

    /**
     * A finding, whose run may have gone.
     *
     * @param node null if the node has left the fleet
     * @param shown other text in the finding's row, which is searched too
     */
    public record OfFinding(String nodeName, @Nullable NodeState node, Finding finding, String shown)
            implements Subject {
        public OfFinding(String nodeName, @Nullable NodeState node, Finding finding) {
            this(nodeName, node, finding, "");
        }

        @Override
        public @Nullable List<String> names(Field field) {
            RunSummary run = node == null || finding.runId() == null
                    ? null
                    : node.roster().runs().get(finding.runId());
            String globalId = run == null ? null : run.globalJobId();
            return switch (field) {
                case OWNER -> owner(finding.owner());
                case JOB -> job(finding.jobId(), globalId);
                case SCHEDD -> globalId == null ? null : dotted(Runs.schedd(globalId));
                case SLOT -> known(finding.slot());
                case KIND, SEVERITY -> ofFindings(field, List.of(finding));
                case NODE -> dotted(nodeName);
                case STATE -> {
                    List<String> states = node == null ? new ArrayList<>() : nodeStates(node);
                    if (finding.is(FindingKind.Family.STUCK)) states.addAll(List.of(RunStates.STUCK, "D"));
                    if (finding.is(FindingKind.JOB_OVER_LIMIT)) states.add(RunStates.OVER_LIMIT);
                    yield states;
                }
                default -> node == null ? null : new OfNode(node).names(field);
            };
        }

        @Override
        public List<String> texts() {
            return known(
                    nodeName,
                    node == null ? null : node.group(),
                    finding.slot(),
                    finding.jobId(),
                    finding.owner(),
                    finding.kind(),
                    finding.summary(),
                    shown);
        }
    }

    /** The words by which the term "state:" finds a node. */
    public static List<String> nodeStates(NodeState node) {
        List<String> states = new ArrayList<>(2);
        if (node.stale()) states.add("offline");
        if (node.hint() != null) states.add("collector");
        if (node.closed()) states.add("closed");
        if (node.draining()) states.add("draining");
        if (node.roster().health().overcommitted() != null) states.add("overcommitted");
        if (node.has(FindingKind.NODE_SERVICE_CAPPED) || node.has(FindingKind.SCHEDD_OWNER_STOPPED))
            states.add("capped");
        if (node.has(FindingKind.CONFIG_RESTART_PENDING) && !node.draining()) states.add("awaits-restart");
        if (node.roster().health().temporaryUntilMillis() != null) states.add("temporary");
        if (node.hasIdleCores()) states.add("idle-cores");
        return states;
    }

    private static List<String> ofFindings(Field field, List<Finding> findings) {
        List<String> names = new ArrayList<>();
        for (Finding finding : findings)
            names.addAll(
                    field == Field.KIND
                            ? dotted(finding.kind())
                            : List.of(finding.severity().label()));
        return names;
    }

    private static List<String> owner(@Nullable String owner) {
        return owner == null ? List.of() : List.of(Runs.shortOwner(owner), owner);
    }

    private static List<String> job(@Nullable String id, @Nullable String globalId) {
        int dot = id == null ? -1 : id.indexOf('.');
        return known(id, id == null || dot < 0 ? null : id.substring(0, dot), globalId);
    }

    /** A name, and its part before the first dot: a host's short name, a job's cluster, a kind's family. */
    private static List<String> dotted(@Nullable String name) {
        return name == null || name.indexOf('.') < 0
                ? known(name)
                : List.of(name, name.substring(0, name.indexOf('.')));
    }

    private static List<String> known(@Nullable String... texts) {
        List<String> known = new ArrayList<>(texts.length);
        for (String text : texts) if (text != null) known.add(text);
        return known;
    }
}
