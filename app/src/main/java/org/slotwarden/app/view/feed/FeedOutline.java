package org.slotwarden.app.view.feed;

import static java.util.stream.Collectors.toCollection;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.filter.Subject;
import org.slotwarden.app.filter.Subjects;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.incident.Episode;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.app.incident.Silences;
import org.slotwarden.app.view.table.Branch;
import org.slotwarden.app.view.table.Opened;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Sizes;

/** Works out the feed's rows from the log, off the UI thread. */
record FeedOutline(
        Fleet fleet,
        IncidentLog incidents,
        Silences silences,
        InstantSource clock,
        Scope scope,
        Period period,
        Filter filter,
        Filter search,
        Opened opened,
        FeedEntry.@Nullable Id pausedAt) {
    /** More rows would slow the table. Older rows can still be searched for and exported. */
    private static final int MAX_ROWS = 500;

    /** Which entries are listed. */
    enum Scope {
        ALL("All events"),
        OPEN("Open incidents"),
        CRITICAL("Critical only");

        private final String label;

        Scope(String label) {
            this.label = label;
        }

        @Override
        public String toString() {
            return label;
        }
    }

    /** How far back the listed entries go. */
    enum Period {
        ANY("Any time", Integer.MAX_VALUE),
        HOUR("Last hour", 1),
        NIGHT("Last 12 hours", 12),
        DAY("Last 24 hours", 24),
        WEEK("Last 7 days", 168);

        private final String label;
        private final long hours;

        Period(String label, long hours) {
            this.label = label;
            this.hours = hours;
        }

        @Override
        public String toString() {
            return label;
        }
    }

    /** @param waiting how many matching entries have arrived since the feed was paused */
    record Result(List<Branch<FeedRow>> rows, int entries, int waiting) {}

    private Stream<FeedEntry> matching(long now) {
        return incidents.entries().stream().filter(entry -> {
            if (now - entry.id().atMillis() > period.hours * 3_600_000) return false;
            if (scope == Scope.CRITICAL && entry.finding().severity() != Severity.CRITICAL) return false;
            if (scope == Scope.OPEN && !state(entry, now).open()) return false;
            if (filter.isEmpty() && search.isEmpty()) return true;
            Subject subject = new Subjects.OfFinding(
                    entry.node(), fleet.node(entry.node()).orElse(null), entry.finding(), FeedRow.alsoShown(entry));
            return filter.matches(subject) && search.matches(subject);
        });
    }

    private FeedEntry.State state(FeedEntry entry, long now) {
        return entry.state(fleet.node(entry.node()).orElse(null), now);
    }

    private FeedRow row(FeedEntry entry, long now) {
        return FeedRow.of(entry, state(entry, now), silences.covers(entry), now);
    }

    Stream<FeedRow> everyRow() {
        long now = clock.millis();
        return matching(now).map(entry -> row(entry, now));
    }

    Result compute() {
        long now = clock.millis();
        List<FeedEntry> all = matching(now).toList();
        List<FeedEntry> entries = pausedAt == null
                ? all
                : all.stream()
                        .dropWhile(entry -> entry.id().compareTo(pausedAt) > 0)
                        .toList();
        return new Result(
                firstOf("", Episode.of(entries), episode -> branch(episode, now)),
                entries.size(),
                all.size() - entries.size());
    }

    private Branch<FeedRow> branch(Episode episode, long now) {
        // Key an episode by its oldest entry, so that the selection survives as the episode grows.
        String key = "episode " + key(episode.first());
        if (episode.entries().size() == 1) return Branch.leaf(key, row(episode.latest(), now));
        int open = (int) episode.entries().stream()
                .filter(entry -> state(entry, now).open() && !silences.covers(entry))
                .count();
        return Branch.of(
                key,
                FeedRow.of(episode, open, now),
                opened.is(key, false),
                () -> firstOf(key, episode.entries(), entry -> leaf(entry, now)));
    }

    private Branch<FeedRow> leaf(FeedEntry entry, long now) {
        return Branch.leaf(key(entry), row(entry, now));
    }

    private static String key(FeedEntry entry) {
        return entry.id().atMillis() + " " + entry.id().seq() + " " + entry.node();
    }

    private static <T> List<Branch<FeedRow>> firstOf(String parent, List<T> all, Function<T, Branch<FeedRow>> maker) {
        List<Branch<FeedRow>> rows = all.stream().limit(MAX_ROWS).map(maker).collect(toCollection(ArrayList::new));
        if (all.size() > MAX_ROWS)
            rows.add(Branch.leaf(
                    parent + " more",
                    FeedRow.note(Sizes.count((long) all.size() - MAX_ROWS)
                            + " older rows: search to reach them, or export them all.")));
        return rows;
    }
}
