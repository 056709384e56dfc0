package org.slotwarden.daemon.record;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Incident;

/** Turns the findings of each sample into incidents that open once and resolve once. For one lane. */
public final class IncidentBook {
    /** A condition must stay away this long, so that one that comes and goes is one incident. */
    private static final long RESOLVE_AFTER_MILLIS = 10_000;
    /** After a restart the detectors need this long to see again what was open. */
    private static final long REDISCOVER_MILLIS = 75_000;
    /** How long a thing that happened at one instant, such as a kill, counts as open. */
    private static final long INSTANT_MILLIS = 15 * 60_000;

    private static final String INSTANT = "instant:";
    private static final int MAX_OPEN_INSTANTS = 100;

    private record Open(long id, Finding finding, long untilMillis, boolean current) {}

    private final Journal journal;
    private final Scheduler clock;
    private final Map<String, Open> open = new LinkedHashMap<>();

    public IncidentBook(Journal journal, Scheduler clock) {
        this.journal = journal;
        this.clock = clock;
        journal.events().forEach(event -> {
            String key = event.key();
            if (key == null) return;
            open.remove(key);
            long left = key.startsWith(INSTANT) ? leftMillis(event.atMillis()) : REDISCOVER_MILLIS;
            if (event.type().equals(Event.OPENED))
                open.put(key, new Open(event.seq(), event.finding(), clock.steadyMillis() + left, true));
        });
    }

    /** The keys of all the instants in the journal. */
    public Set<String> instantKeys() {
        return journal.events()
                .map(Event::key)
                .filter(key -> key != null && key.startsWith(INSTANT))
                .map(key -> key.substring(INSTANT.length()))
                .collect(toSet());
    }

    public void instant(String key, Finding finding, long happenedMillis) {
        Event event = journal.append(Event.OPENED, null, INSTANT + key, finding, null);
        open.put(
                INSTANT + key, new Open(event.seq(), finding, clock.steadyMillis() + leftMillis(happenedMillis), true));
        List<String> instants = open.keySet().stream()
                .filter(other -> other.startsWith(INSTANT))
                .toList();
        if (instants.size() > MAX_OPEN_INSTANTS) resolve(instants.get(0));
    }

    /** Takes all the conditions that hold now, and gives the findings to show. */
    public List<Finding> update(List<Finding> conditions) {
        long now = clock.steadyMillis();
        Set<String> seen = new HashSet<>();
        for (Finding finding : conditions) {
            String key = finding.kind() + ":" + requireNonNullElse(finding.runId(), "");
            Open known = open.get(key);
            long id = known != null
                    ? known.id()
                    : journal.append(Event.OPENED, null, key, finding, null).seq();
            open.put(key, new Open(id, finding, now + RESOLVE_AFTER_MILLIS, true));
            seen.add(key);
        }
        for (Map.Entry<String, Open> entry : List.copyOf(open.entrySet())) {
            Open incident = entry.getValue();
            if (now >= incident.untilMillis()) {
                resolve(entry.getKey());
            } else if (!seen.contains(entry.getKey()) && !entry.getKey().startsWith(INSTANT)) {
                open.put(entry.getKey(), new Open(incident.id(), incident.finding(), incident.untilMillis(), false));
            }
        }
        return open.values().stream().filter(Open::current).map(Open::finding).toList();
    }

    private void resolve(String key) {
        Open incident = requireNonNull(open.remove(key));
        journal.append(Event.RESOLVED, incident.id(), key, incident.finding(), null);
    }

    private long leftMillis(long happenedMillis) {
        return Math.min(INSTANT_MILLIS, happenedMillis + INSTANT_MILLIS - clock.epochMillis());
    }

    /** Every incident whose opening the journal still holds, oldest first. */
    public static List<Incident> all(Journal journal) {
        Map<Long, Incident> incidents = new LinkedHashMap<>();
        journal.events().forEach(event -> {
            if (event.type().equals(Event.OPENED)) {
                incidents.put(event.seq(), new Incident(event.seq(), event.atMillis(), null, event.finding()));
            } else if (event.type().equals(Event.RESOLVED)) {
                incidents.computeIfPresent(
                        event.incident(),
                        (id, opened) -> new Incident(id, opened.openedMillis(), event.atMillis(), opened.finding()));
            }
        });
        return List.copyOf(incidents.values());
    }
}
