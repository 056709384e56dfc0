package org.slotwarden.app.view.act;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javafx.scene.Node;
import javafx.scene.layout.VBox;
import org.slotwarden.app.fleet.Runs;
import org.slotwarden.app.view.common.Kinds;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.styles.Tone;

/** What a mode change would do, as cards. */
final class PreviewCards {
    private static final int MAX_JOBS_LISTED = 500;

    private PreviewCards() {}

    static List<Node> of(
            Map<String, PolicyPreview> previews, Map<String, String> problems, String mode, boolean coverRunning) {
        List<Node> cards = new ArrayList<>();
        List<String> jobs = new ArrayList<>();
        Map<Finding, List<String>> warnings = new LinkedHashMap<>();
        previews.forEach((node, preview) -> {
            preview.overLimit().forEach(job -> jobs.add(line(node, job, coverRunning)));
            preview.warnings()
                    .forEach(warning -> warnings.computeIfAbsent(warning, unused -> new ArrayList<>())
                            .add(node));
        });
        if (!jobs.isEmpty()) {
            VBox card = Widgets.card(
                    coverRunning ? Tone.WARNING : Tone.ADVICE,
                    Widgets.count(jobs.size(), "running job") + " over the limit",
                    coverRunning
                            ? "The change will cover them."
                            : "They are spared unless the change covers running jobs.",
                    null);
            jobs.stream()
                    .limit(MAX_JOBS_LISTED)
                    .forEach(line -> card.getChildren().add(Widgets.text(line)));
            if (jobs.size() > MAX_JOBS_LISTED)
                card.getChildren().add(Widgets.text("and " + (jobs.size() - MAX_JOBS_LISTED) + " more", "hint"));
            cards.add(card);
        } else if (!previews.isEmpty() && !mode.equals("observe")) {
            cards.add(Widgets.card(Tone.PLAIN, "No running job would be held", "None is over its limit now.", null));
        }
        warnings.forEach((warning, nodes) -> cards.add(Widgets.card(
                Widgets.tone(warning.severity()),
                Kinds.title(warning.kind()) + " on " + Nodes.names(nodes),
                warning.summary(),
                warning.remedy())));
        Nodes.byValue(problems)
                .forEach((cause, nodes) ->
                        cards.add(Widgets.card(Tone.WARNING, "Left out: " + Nodes.names(nodes), cause, null)));
        return cards;
    }

    private static String line(String node, PolicyPreview.OverLimit job, boolean covered) {
        String fate = switch (job.outcome()) {
            case "hold" -> "held at once";
            case "hold-after-grace" -> "held after its grace time";
            default -> "held if the node runs short";
        };
        return "Job " + job.jobId() + " (" + Runs.shortOwner(job.owner()) + ") in " + job.slot() + " on " + node
                + ": " + Sizes.mib(job.usedBytes()) + " of " + Sizes.mib(job.limitBytes())
                + (covered ? ", " + fate : "");
    }
}
