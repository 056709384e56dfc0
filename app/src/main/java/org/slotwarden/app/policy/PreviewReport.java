package org.slotwarden.app.policy;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NaturalOrder;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.protocol.model.ClosingReplay;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.model.Replay;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.model.SiteOutcomes;
import org.slotwarden.protocol.model.StartdRestart;
import org.slotwarden.protocol.report.PreviewText;

/** The previews of many nodes as short sections, for the window and the command line. */
public final class PreviewReport {
    private static final int MAX_LINES = 200;

    /** @param severity null where nothing needs attention */
    public record Section(@Nullable Severity severity, String title, String summary, List<String> lines) {}

    private final Map<String, NodePreview> nodes = new TreeMap<>(NaturalOrder::compare);
    private final Map<String, String> leftOut = new TreeMap<>(NaturalOrder::compare);

    /** @param leftOut by node, why the node is left out */
    public PreviewReport(Map<String, NodePreview> previews, Map<String, String> leftOut) {
        nodes.putAll(previews);
        nodes.keySet().removeAll(leftOut.keySet());
        this.leftOut.putAll(leftOut);
    }

    public List<Section> sections(boolean coverRunning) {
        List<Section> sections = new ArrayList<>();
        NodeNames.byValue(leftOut)
                .forEach((cause, where) -> sections.add(section(
                        Severity.WARNING, "Left out: " + NodeNames.of(where), "Because " + cause + ".", List.of())));
        List<String> away = where(node -> node.preview() == null);
        if (!away.isEmpty())
            sections.add(section(
                    Severity.WARNING,
                    "Not connected: " + NodeNames.of(away),
                    "They stay pending. Each gets the change, for new jobs only, when it is back, unless someone has changed its policy unseen.",
                    List.of()));
        if (away.size() == nodes.size()) return sections;
        sections.add(differences());
        sections.addAll(outcomes());
        sections.add(running(coverRunning));
        sections.addAll(warnings());
        List<String> restarting = where(NodePreview::needsRestart);
        List<StartdRestart> restarts =
                previews().map(PolicyPreview::restart).filter(Objects::nonNull).toList();
        if (!restarting.isEmpty())
            sections.add(section(
                    restarts.stream().anyMatch(restart -> requireNonNullElse(restart.stuckJobs(), 0) > 0)
                            ? Severity.WARNING
                            : Severity.ADVICE,
                    "It needs a startd restart on " + NodeNames.of(restarting),
                    PreviewText.offer(restarts) + "It waits for the next restart, unless you ask for one. "
                            + PreviewText.restart(restarts),
                    List.of()));
        sections.add(replay());
        if (previews().anyMatch(preview -> preview.closing() != null)) sections.add(closings());
        return sections;
    }

    private Section differences() {
        Map<String, String> byNode = new LinkedHashMap<>();
        nodes.forEach((name, node) -> {
            if (node.state() != null)
                byNode.put(
                        name,
                        node.changes().isEmpty() && node.needsRestart()
                                ? "a restart puts the memory settings that it has already been given into effect"
                                : node.describe());
        });
        return section(
                null,
                "What changes",
                "",
                NodeNames.byValue(byNode).entrySet().stream()
                        .map(group -> NodeNames.of(group.getValue()) + ": " + group.getKey())
                        .toList());
    }

    /** One section for each set of nodes whose rules lead to the same outcomes. */
    private List<Section> outcomes() {
        Map<List<SiteOutcomes.Outcome>, Map<String, List<String>>> notesByNode = new LinkedHashMap<>();
        nodes.forEach((name, node) -> {
            SiteOutcomes site = node.preview() == null ? null : node.preview().site();
            if (site != null)
                notesByNode
                        .computeIfAbsent(site.outcomes(), unused -> new LinkedHashMap<>())
                        .put(name, site.notes());
        });
        List<Section> sections = new ArrayList<>();
        notesByNode.forEach((outcomes, notes) -> {
            Map<String, List<String>> nodesByNote = new LinkedHashMap<>();
            notes.forEach((name, own) -> own.forEach(note -> nodesByNote
                    .computeIfAbsent(note, unused -> new ArrayList<>())
                    .add(name)));
            List<String> shown = nodesByNote.entrySet().stream()
                    .map(note -> (note.getValue().size() == notes.size() ? "" : NodeNames.of(note.getValue()) + ": ")
                            + note.getKey())
                    .toList();
            sections.add(section(
                    null,
                    "A job that outgrows its request on " + NodeNames.of(List.copyOf(notes.keySet())),
                    "",
                    new SiteOutcomes(outcomes, shown).lines()));
        });
        return sections;
    }

    private Section running(boolean covered) {
        List<String> lines = new ArrayList<>();
        nodes.forEach((name, node) ->
                node.overLimit().forEach(job -> lines.add(PreviewText.job(job, job.slot() + " on " + name, covered))));
        if (lines.isEmpty())
            return section(
                    null, "No running job would be held", "None is over a limit that Slotwarden would enforce.", lines);
        return section(
                covered ? Severity.WARNING : Severity.ADVICE,
                "Running jobs over the limit: " + lines.size(),
                covered ? "The change will cover them." : "They are spared unless the change covers running jobs.",
                lines);
    }

    private List<Section> warnings() {
        Map<Finding, List<String>> warnings = new LinkedHashMap<>();
        nodes.forEach((name, node) -> {
            if (node.preview() != null)
                node.preview()
                        .warnings()
                        .forEach(warning -> warnings.computeIfAbsent(warning, unused -> new ArrayList<>())
                                .add(name));
        });
        return warnings.entrySet().stream()
                .map(warning -> section(
                        warning.getKey().severity(),
                        "On " + NodeNames.of(warning.getValue()),
                        warning.getKey().summary(),
                        Stream.ofNullable(warning.getKey().remedy()).toList()))
                .toList();
    }

    private Section replay() {
        List<Replay> replays =
                previews().map(PolicyPreview::replay).filter(Objects::nonNull).toList();
        List<String> lines = new ArrayList<>();
        List<Replay.Owner> owners = PreviewText.owners(replays);
        owners.forEach(owner -> lines.add(PreviewText.owner(owner)));
        nodes.forEach((name, node) -> {
            if (node.preview() != null && node.preview().replay() != null)
                node.preview().replay().jobs().forEach(job -> lines.add(name + ": " + PreviewText.verdict(job)));
        });
        return section(
                owners.stream().anyMatch(owner -> owner.heldJobs() > 0) ? Severity.ADVICE : null,
                "The last 24 hours, replayed",
                (owners.isEmpty() && !replays.isEmpty() ? "No job would have been held or spared. " : "")
                        + PreviewText.basis(replays)
                        + (owners.stream().anyMatch(owner -> owner.sparedJobs() > 0)
                                ? " A job that was held might have grown further."
                                : ""),
                lines);
    }

    private Section closings() {
        List<String> lines = new ArrayList<>();
        nodes.forEach((name, node) -> {
            ClosingReplay replay =
                    node.preview() == null ? null : node.preview().closing();
            if (replay != null && (replay.times() > 0 || nodes.size() == 1))
                lines.add(name + " " + PreviewText.closing(replay) + ".");
        });
        boolean any = previews()
                .anyMatch(preview ->
                        preview.closing() != null && preview.closing().times() > 0);
        return section(
                any ? Severity.ADVICE : null,
                any ? "Nodes that would have closed themselves" : "No node would have closed itself",
                "This goes by each node's journal" + (any ? ", and leaves out the limit for the pool." : "."),
                lines);
    }

    private Stream<PolicyPreview> previews() {
        return nodes.values().stream().map(NodePreview::preview).filter(Objects::nonNull);
    }

    private List<String> where(Predicate<NodePreview> test) {
        return nodes.entrySet().stream()
                .filter(node -> test.test(node.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    private static Section section(@Nullable Severity severity, String title, String summary, List<String> lines) {
        return new Section(
                severity,
                title,
                summary,
                lines.size() <= MAX_LINES
                        ? lines
                        : Stream.concat(
                                        lines.stream().limit(MAX_LINES),
                                        Stream.of("and " + (lines.size() - MAX_LINES) + " more"))
                                .toList());
    }
}
