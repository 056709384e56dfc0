package org.slotwarden.daemon.journal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.protocol.model.Acknowledgement;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Incident;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.BadInputException;

/** Turns the findings of each sample into incidents that open once and resolve once. Not thread-safe: use from one lane. */
public final class IncidentTracker {
    /** A condition must be absent this long to resolve, so that one that comes and goes is one incident. */
    private static final long QUIET_MILLIS = 10_000;
    /** The quiet time for a survey's findings: longer than the gap between surveys. */
    private static final long SURVEYED_QUIET_MILLIS = 30_000;
    /** The quiet time for a condition that has already come back once. */
    private static final long RELAPSED_QUIET_MILLIS = 300_000;

    private static final long RELAPSE_MILLIS = 1_800_000;
    /** After a restart the detectors need this long to see again what was open. */
    private static final long REDISCOVER_MILLIS = 100_000;
    /** How long a thing that happened at one instant, such as a kill, counts as open. */
    private static final long INSTANT_MILLIS = 15 * 60_000;

    private static final String INSTANT = "instant:";
    private static final int MAX_OPEN_INSTANTS = 100;
    private static final int MAX_NOTE_CHARS = 1000;

    private static final class Open {
        final long id;
        final boolean relapsed;
        Finding finding;
        long untilMillis;
        boolean current = true;

        @Nullable
        Acknowledgement acknowledged;

        Open(long id, boolean relapsed, Finding finding, long untilMillis) {
            this.id = id;
            this.relapsed = relapsed;
            this.finding = finding;
            this.untilMillis = untilMillis;
        }
    }

    private final Journal journal;
    private final Scheduler clock;
    private final Map<String, Open> open = new LinkedHashMap<>();
    private final Map<String, Long> resolvedMillis = new HashMap<>();

    public IncidentTracker(Journal journal, Scheduler clock) {
        this.journal = journal;
        this.clock = clock;
        journal.eventsOfOpenIncidents().forEach(event -> {
            String key = event.key();
            Acknowledgement acknowledgement = acknowledgement(event);
            if (acknowledgement != null)
                byId(event.incident()).ifPresent(entry -> entry.getValue().acknowledged = acknowledgement);
            if (key == null) return;
            open.remove(key);
            long left = key.startsWith(INSTANT) ? leftMillis(event.atMillis()) : REDISCOVER_MILLIS;
            if (event.type().equals(Event.OPENED))
                open.put(key, new Open(event.seq(), false, event.finding(), clock.steadyMillis() + left));
        });
    }

    /** Identifies a finding from sample to sample. Advice that becomes more severe is a new incident. */
    public static String key(Finding finding) {
        return subject(finding) + (finding.severity() == Severity.ADVICE ? ":advice" : "");
    }

    public static String subject(Finding finding) {
        return finding.kind() + ":"
                + requireNonNullElse(
                        finding.runId(),
                        requireNonNullElse(
                                finding.slot(),
                                finding.evidence()
                                        .getOrDefault(Finding.ABOUT, "")
                                        .toString()));
    }

    /** The keys of all the one-off incidents in the journal, such as kills. */
    public Set<String> instantKeys() {
        return journal.keys()
                .filter(key -> key.startsWith(INSTANT))
                .map(key -> key.substring(INSTANT.length()))
                .collect(toSet());
    }

    public void instant(String key, Finding finding, long happenedMillis) {
        Event event = journal.append(Event.OPENED, null, INSTANT + key, finding, null, null);
        open.put(
                INSTANT + key,
                new Open(event.seq(), false, finding, clock.steadyMillis() + leftMillis(happenedMillis)));
        Map<String, List<String>> bySubject = new LinkedHashMap<>();
        open.forEach((other, incident) -> {
            if (other.startsWith(INSTANT))
                bySubject
                        .computeIfAbsent(subject(incident.finding), unused -> new ArrayList<>())
                        .add(other);
        });
        // Over the cap, resolve the oldest of the subject with the most, so one job's kills push out no others.
        if (bySubject.values().stream().mapToInt(List::size).sum() > MAX_OPEN_INSTANTS)
            resolve(Collections.max(bySubject.values(), Comparator.comparingInt(List::size))
                    .get(0));
    }

    /** Takes all the conditions that hold now, and returns the findings to show. */
    public List<Finding> update(List<Finding> conditions) {
        long now = clock.steadyMillis();
        resolvedMillis.values().removeIf(at -> now - at > RELAPSE_MILLIS);
        open.forEach((key, incident) -> incident.current = key.startsWith(INSTANT));
        for (Finding finding : conditions) {
            Open incident = open.computeIfAbsent(
                    key(finding),
                    key -> new Open(
                            journal.append(Event.OPENED, null, key, finding, null, null)
                                    .seq(),
                            resolvedMillis.containsKey(key),
                            finding,
                            0));
            incident.finding = finding;
            incident.current = true;
            incident.untilMillis = now
                    + (incident.relapsed
                            ? RELAPSED_QUIET_MILLIS
                            : finding.runId() == null
                                            || finding.is(FindingKind.Family.CONTAINMENT)
                                            || finding.is(FindingKind.JOB_CACHE_BLAMED)
                                            || finding.is(FindingKind.JOB_CACHE_STARVED)
                                    ? SURVEYED_QUIET_MILLIS
                                    : QUIET_MILLIS);
        }
        for (Map.Entry<String, Open> entry : List.copyOf(open.entrySet())) {
            if (now < entry.getValue().untilMillis) continue;
            if (!entry.getKey().startsWith(INSTANT)) resolvedMillis.put(entry.getKey(), now);
            resolve(entry.getKey());
        }
        return open.values().stream()
                .filter(incident -> incident.current)
                .map(incident -> incident.finding.inIncident(incident.id, incident.acknowledged))
                .toList();
    }

    /** Resolves an incident whose condition has gone after a fix, without the usual wait. */
    public void mended(long id) {
        byId(id).filter(entry -> !entry.getValue().current)
                .map(Map.Entry::getKey)
                .ifPresent(this::resolve);
    }

    /** A resolved incident can be acknowledged too: a note on last night's kill is of use. */
    public void acknowledge(long id, Actor actor, @Nullable String note) {
        if (note != null && note.length() > MAX_NOTE_CHARS)
            throw new BadInputException("note is longer than " + MAX_NOTE_CHARS + " characters");
        Optional<Open> incident = byId(id).map(Map.Entry::getValue);
        Finding finding = incident.map(known -> known.finding)
                .or(() -> journal.eventsAfter(id - 1)
                        .limit(1)
                        .filter(event -> event.seq() == id && event.type().equals(Event.OPENED))
                        .map(Event::finding)
                        .findFirst())
                .orElseThrow(() -> new BadInputException("this node has no incident " + id));
        Event event = journal.append(
                Event.ACKNOWLEDGED, id, null, finding, actor, note == null || note.isBlank() ? null : note.strip());
        incident.ifPresent(known -> known.acknowledged = acknowledgement(event));
    }

    private static @Nullable Acknowledgement acknowledgement(Event event) {
        return event.type().equals(Event.ACKNOWLEDGED) && event.actor() != null
                ? new Acknowledgement(event.atMillis(), event.actor(), event.note())
                : null;
    }

    private Optional<Map.Entry<String, Open>> byId(@Nullable Long id) {
        return open.entrySet().stream()
                .filter(entry -> Objects.equals(entry.getValue().id, id))
                .findFirst();
    }

    private void resolve(String key) {
        Open incident = requireNonNull(open.remove(key));
        journal.append(Event.RESOLVED, incident.id, key, incident.finding, null, null);
    }

    private long leftMillis(long happenedMillis) {
        return Math.min(INSTANT_MILLIS, happenedMillis + INSTANT_MILLIS - clock.epochMillis());
    }

    /** Every incident whose opening the journal still holds, oldest first. */
    public static List<Incident> all(Journal journal) {
        Map<Long, Incident> incidents = new LinkedHashMap<>();
        journal.events().forEach(event -> {
            Acknowledgement acknowledgement = acknowledgement(event);
            if (event.type().equals(Event.OPENED)) {
                incidents.put(event.seq(), new Incident(event.seq(), event.atMillis(), null, event.finding(), null));
            } else if (event.type().equals(Event.RESOLVED)) {
                incidents.computeIfPresent(
                        event.incident(),
                        (id, was) -> new Incident(
                                id, was.openedMillis(), event.atMillis(), was.finding(), was.acknowledged()));
            } else if (acknowledgement != null) {
                incidents.computeIfPresent(
                        event.incident(),
                        (id, was) -> new Incident(
                                id, was.openedMillis(), was.resolvedMillis(), was.finding(), acknowledgement));
            }
        });
        return List.copyOf(incidents.values());
    }
}
