package org.slotwarden.app.view.feed;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Runs;
import org.slotwarden.app.incident.Episode;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.app.view.common.Headlines;
import org.slotwarden.app.view.common.Kinds;
import org.slotwarden.app.view.common.Times;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.table.Column;
import org.slotwarden.protocol.model.Acknowledgement;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.styles.Tone;

/**
 * One line of the feed: an entry, or an episode of several.
 *
 * @param entries newest first; empty for a row that is only a note
 * @param quiet whether the incident or episode is resolved or silenced
 */
public record FeedRow(
        List<FeedEntry> entries,
        String time,
        String where,
        String owner,
        String title,
        Tone tone,
        String state,
        String text,
        boolean quiet) {
    static final List<Column<FeedRow>> COLUMNS = List.of(
            Column.text("Time", 112, FeedRow::time)
                    .valued(row -> Times.full(row.entries.get(0).happenedMillis())),
            Column.text("Where", 124, FeedRow::where),
            Column.text("Owner", 88, FeedRow::owner),
            Column.text("Event", 172, FeedRow::title).toned(FeedRow::tone),
            Column.text("State", 82, FeedRow::state),
            Column.text("What happened", 600, FeedRow::headlined)
                    .valued(FeedRow::text)
                    .stretching());

    /** An export adds columns for what the screen shows by colour or in the detail pane. */
    static final List<Column<FeedRow>> EXPORTED = Stream.concat(
                    COLUMNS.stream(),
                    Stream.of(
                            ofFinding("Severity", finding -> finding.severity().label()),
                            ofFinding("Kind", Finding::kind),
                            ofFinding("Job", finding -> requireNonNullElse(finding.jobId(), ""))))
            .toList();

    private static Column<FeedRow> ofFinding(String title, Function<Finding, String> text) {
        return Column.text(title, 0, row -> text.apply(row.entries.get(0).finding()));
    }

    /** The text with the finding's headline in front, because the column is narrow. */
    private String headlined() {
        return entries.size() != 1 || !text.equals(entries.get(0).finding().summary())
                ? text
                : (Headlines.of(entries.get(0).finding()) + " " + text).strip();
    }

    /** Searchable text beyond the entry's finding: the title, the headline, actors and notes. */
    static String alsoShown(FeedEntry entry) {
        return Kinds.title(entry.finding().kind()) + " " + Headlines.of(entry.finding())
                + actorAndNote(entry.event().actor(), entry.event().note())
                + entry.acknowledgements().stream()
                        .map(seen -> actorAndNote(seen.actor(), seen.note()))
                        .collect(joining());
    }

    private static String actorAndNote(@Nullable Actor actor, @Nullable String note) {
        return (actor == null ? "" : " " + actor.describe()) + (note == null ? "" : " " + note);
    }

    static FeedRow of(FeedEntry entry, FeedEntry.State state, boolean silenced, long nowMillis) {
        Finding finding = entry.finding();
        Acknowledgement seen = entry.acknowledged();
        boolean quiet = state == FeedEntry.State.RESOLVED || silenced;
        return new FeedRow(
                List.of(entry),
                Times.brief(entry.happenedMillis(), nowMillis),
                entry.node() + (finding.slot() == null ? "" : " " + finding.slot()),
                Runs.shortOwner(finding.owner()),
                Kinds.title(finding.kind()),
                Widgets.tone(finding.severity()),
                silenced && state.open() ? "silenced" : word(state),
                (seen == null || seen.note() == null ? "" : "“" + seen.note() + "” ") + finding.summary(),
                quiet);
    }

    private static String word(FeedEntry.State state) {
        return switch (state) {
            case OPEN -> "open";
            case ACKNOWLEDGED -> "seen";
            case UNKNOWN -> "unknown";
            case RESOLVED -> "resolved";
            case DONE -> "";
        };
    }

    /** @param open how many of the episode's incidents are open and not silenced */
    static FeedRow of(Episode episode, int open, long nowMillis) {
        FeedEntry latest = episode.latest();
        Set<String> nodes = new HashSet<>();
        Set<String> owners = new HashSet<>();
        Severity worst = Severity.ADVICE;
        for (FeedEntry entry : episode.entries()) {
            nodes.add(entry.node());
            owners.add(requireNonNullElse(entry.finding().owner(), ""));
            if (entry.finding().severity().compareTo(worst) > 0)
                worst = entry.finding().severity();
        }
        return new FeedRow(
                episode.entries(),
                Times.brief(latest.happenedMillis(), nowMillis),
                nodes.size() == 1 ? latest.node() : Amounts.count(nodes.size(), "node"),
                owners.size() == 1 ? Runs.shortOwner(latest.finding().owner()) : "",
                Kinds.title(episode.cause().kind()),
                Widgets.tone(worst),
                open > 0 ? open + " open" : "",
                Kinds.episode(episode, nowMillis) + " The latest: "
                        + latest.finding().summary(),
                latest.incident() && open == 0);
    }

    static FeedRow note(String text) {
        return new FeedRow(List.of(), "", "", "", "", Tone.MUTED, "", text, true);
    }
}
