package org.slotwarden.app.incident;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slotwarden.app.fleet.NaturalOrder;
import org.slotwarden.protocol.model.Cause;

/**
 * Entries that have one cause and follow each other closely.
 *
 * @param entries newest first
 */
public record Episode(Cause cause, List<FeedEntry> entries) {
    private static final long MAX_PAUSE_MILLIS = 1_800_000;

    /** Both the input and the result are ordered newest first. */
    public static List<Episode> of(Iterable<FeedEntry> entries) {
        List<Episode> episodes = new ArrayList<>();
        Map<Cause, Episode> growing = new HashMap<>();
        for (FeedEntry entry : entries) {
            Episode episode = growing.get(entry.cause());
            if (episode == null || episode.first().id().atMillis() - entry.id().atMillis() > MAX_PAUSE_MILLIS) {
                episode = new Episode(entry.cause(), new ArrayList<>(1));
                growing.put(entry.cause(), episode);
                episodes.add(episode);
            }
            episode.entries.add(entry);
        }
        return episodes;
    }

    public FeedEntry first() {
        return entries.get(entries.size() - 1);
    }

    public FeedEntry latest() {
        return entries.get(0);
    }

    public List<String> nodes() {
        return entries.stream()
                .map(FeedEntry::node)
                .distinct()
                .sorted(NaturalOrder::compare)
                .toList();
    }
}
