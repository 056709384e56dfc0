package org.slotwarden.app.view.detail;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.Runs;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.app.past.Attempt;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.past.JobTrace;
import org.slotwarden.app.view.chart.Topic;
import org.slotwarden.app.view.common.Headlines;
import org.slotwarden.app.view.common.Offer;
import org.slotwarden.app.view.common.Times;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.JobState;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.model.RunStates;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.styles.Tone;

/** The answer to "what became of this job?". */
public record JobDetails(Fleet fleet, IncidentLog incidents, InstantSource clock) {

    public static Details searching(String job) {
        return Details.ofCards("Job " + job, "Asking every node…", List.of());
    }

    /** @param queues null until the submit nodes have answered */
    public Details of(
            String job, FleetQuery.Result<JobTrace> result, FleetQuery.@Nullable Result<List<JobState>> queues) {
        List<Attempt> attempts = Attempt.of(job, result.answers(), incidents.entries());
        // Group by GlobalJobId, so that a schedd's answer is shown beside the runs of the same job.
        Map<String, List<Card>> byJob = new LinkedHashMap<>();
        attempts.stream()
                .limit(Details.MAX_CARDS)
                .forEach(attempt -> byJob.computeIfAbsent(globalId(attempt), unused -> new ArrayList<>())
                        .addAll(cards(attempt)));
        Set<String> ran = attempts.stream()
                .map(JobDetails::globalId)
                .filter(id -> !id.isEmpty())
                .collect(toSet());
        Set<String> queued = new HashSet<>();
        if (queues != null)
            new TreeMap<>(queues.answers())
                    .forEach((node, states) -> states.forEach(state -> {
                        String id = requireNonNullElse(state.globalJobId(), node);
                        Card card = QueueCards.of(node, state, fleet, clock);
                        queued.add(id);
                        byJob.computeIfAbsent(id, unused -> new ArrayList<>())
                                .add(
                                        0,
                                        ran.isEmpty() || ran.contains(id)
                                                ? card
                                                : card.noting(
                                                        "This is another job with the same id. The runs above are not its runs."));
                    }));
        long jobs = Stream.concat(ran.stream(), queued.stream()).distinct().count();
        List<Card> cards = byJob.values().stream().flatMap(List::stream).collect(toCollection(ArrayList::new));
        if (queues != null && (queued.isEmpty() || !queued.containsAll(ran))) cards.add(QueueCards.unknown(queues));
        if (attempts.isEmpty())
            cards.add(
                    Card.plain(
                            Tone.PLAIN,
                            "No record of it",
                            "No node that answered has run it, as far back as its history goes. It may be idle, or have run elsewhere: ask condor_history."));
        result.problems().entrySet().stream()
                .findFirst()
                .ifPresent(first -> cards.add(Card.plain(
                        Tone.WARNING,
                        Amounts.count(result.problems().size(), "node") + " not searched",
                        first.getKey() + ": " + first.getValue()
                                + ". Of such nodes, only the incidents that this console has seen are shown.")));
        Attempt only = attempts.size() == 1 ? attempts.get(0) : null;
        return new Details(
                "Job " + job,
                (jobs > 1 ? jobs + " different jobs have this id. " : "") + Amounts.count(attempts.size(), "run")
                        + " found; " + Amounts.count(result.answers().size(), "node") + " answered."
                        + (queues == null ? " Asking the submit nodes…" : ""),
                cards,
                null,
                only == null || only.run() == null
                        ? null
                        : new Topic(only.node(), only.run().runId(), only.run().lastSeenMillis() + 60_000, null, false),
                Map.of());
    }

    /** The attempt's GlobalJobId, or empty if unknown. */
    private static String globalId(Attempt attempt) {
        return attempt.run() == null ? "" : requireNonNullElse(attempt.run().globalJobId(), "");
    }

    /** A card for how the run ended, then a card for each other kind of incident that the run had. */
    private List<Card> cards(Attempt attempt) {
        return Stream.concat(
                        Stream.of(card(attempt)),
                        attempt.otherVerdicts().stream()
                                .limit(Details.MAX_CARDS)
                                .map(same -> verdict(same)))
                .toList();
    }

    /** @param same entries with the same kind of finding, newest first */
    private Card verdict(List<FeedEntry> same) {
        FeedEntry entry = same.get(0);
        Finding finding = entry.finding();
        long now = clock.millis();
        List<Offer> offers = new ArrayList<>();
        incidents.get(entry.id()).ifPresent(known -> offers.add(new Offer.Opening(known.id())));
        if (finding.ownerNote() != null) offers.add(new Offer.OwnerNote(finding.ownerNote()));
        String when = "On " + entry.node() + " at " + Times.brief(entry.happenedMillis(), now)
                + (same.size() == 1
                        ? "."
                        : ", and " + Amounts.count(same.size() - 1, "time") + " before, from "
                                + Times.brief(same.get(same.size() - 1).happenedMillis(), now) + " on.");
        return Card.of(finding, List.of(when), offers, null);
    }

    private Card card(Attempt attempt) {
        long now = clock.millis();
        RunRecord run = attempt.run();
        FeedEntry ending = attempt.ending().orElse(null);
        String end = run == null ? "" : requireNonNullElse(run.end(), RunStates.RUNNING);
        String title = switch (end) {
            case RunStates.RUNNING -> "Still running";
            case "held" -> "Held by Slotwarden";
            case "requeued" -> "Requeued by Slotwarden";
            case "oom-killed" ->
                ending != null && ending.finding().is(FindingKind.OOM_USERSPACE)
                        ? FindingKind.OOM_USERSPACE.title()
                        : "Killed by the kernel";
            case "unseen" -> "Ended unseen";
            case "" -> "Seen by this console";
            default -> "Left its slot";
        };
        String summary = ending != null
                ? ending.finding().summary()
                : switch (end) {
                    case RunStates.RUNNING -> "It has not ended.";
                    case "unseen" -> "It ended while the agent was not running. condor_history has the reason.";
                    case "left" ->
                        "Slotwarden did not end it, and no OOM kill did. It finished, or HTCondor removed it: condor_history has the reason.";
                    case "" ->
                        attempt.entries().get(0).incident()
                                ? "How it ended is not known."
                                : attempt.entries().get(0).finding().summary();
                    default -> "The node's journal no longer has the details.";
                };
        List<String> notes = new ArrayList<>();
        if (run == null)
            notes.add("On " + attempt.node() + " at " + Times.brief(attempt.lastMillis(), now)
                    + ". Its schedd is unknown, so it may be another job with this id.");
        else
            notes.add(Runs.shortOwner(run.owner()) + "'s job, in " + run.slot() + " on " + attempt.node() + " from "
                    + Times.brief(run.startMillis(), now) + " to " + Times.brief(run.lastSeenMillis(), now)
                    + ". Its peak was " + Sizes.brief(run.peakBytes()) + " of " + Sizes.brief(run.provisionedBytes())
                    + " provisioned.");
        List<Offer> offers = new ArrayList<>();
        Optional.ofNullable(ending)
                .or(() -> attempt.entries().stream()
                        .filter(entry -> !entry.incident())
                        .findFirst())
                .flatMap(entry -> incidents.get(entry.id()))
                .ifPresent(entry -> offers.add(new Offer.Opening(entry.id())));
        if (run != null)
            offers.add(new Offer.Revealing(
                    attempt.node(), run.runId(), run.end() == null ? null : (Long) run.lastSeenMillis()));
        if (ending != null && ending.finding().ownerNote() != null)
            offers.add(new Offer.OwnerNote(ending.finding().ownerNote()));
        return new Card(
                ending == null ? Tone.PLAIN : Widgets.tone(ending.finding().severity()),
                title + (run == null || run.schedd() == null ? "" : " · from " + run.schedd()),
                ending == null ? "" : Headlines.of(ending.finding()),
                summary,
                ending == null ? null : ending.finding().remedy(),
                notes,
                offers,
                null);
    }
}
