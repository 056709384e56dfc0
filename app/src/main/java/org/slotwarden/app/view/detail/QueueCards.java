package org.slotwarden.app.view.detail;

import static java.util.Objects.requireNonNull;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NaturalOrder;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.view.common.Offer;
import org.slotwarden.app.view.common.Times;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.JobState;
import org.slotwarden.styles.Tone;

/** What submit nodes say of a job. */
final class QueueCards {
    private QueueCards() {}

    static Card of(String node, JobState job, Fleet fleet, InstantSource clock) {
        String since = job.sinceMillis() == null
                ? ""
                : (job.inQueue() ? " since " : " at ") + Times.brief(job.sinceMillis(), clock.millis());
        String whose = job.owner() == null ? "It" : job.owner() + "'s job";
        String exit = job.exitSignal() != null
                ? ", by signal " + job.exitSignal()
                : job.exitCode() != null ? ", with exit code " + job.exitCode() : "";
        List<String> notes = new ArrayList<>();
        if (job.holdReason() != null)
            notes.add("HoldReason" + (job.holdCode() == null ? "" : " (code " + job.holdCode() + ")") + ": "
                    + job.holdReason());
        else if (job.lastHoldReason() != null) notes.add("LastHoldReason: " + job.lastHoldReason());
        if (job.removeReason() != null) notes.add("RemoveReason: " + job.removeReason());
        return new Card(
                Tone.PLAIN,
                "HTCondor says: " + job.state() + " · " + node,
                job.inQueue()
                        ? whose + " has been " + job.state() + since + exit + "."
                        : whose + " left the queue as " + job.state() + since + exit + ".",
                null,
                notes,
                job.held() && job.globalJobId() != null
                        ? List.of(new Offer.Fixing(
                                List.of(node),
                                Fix.of(Fix.RELEASE_JOB, "Release job " + job.jobId(), job.globalJobId())))
                        : List.of(),
                fleet.node(node).isEmpty()
                        ? "the node is not in the fleet"
                        : fleet.node(node).map(NodeState::whyReadOnly).orElse(null));
    }

    /** The card for submit nodes that failed or do not know the job, or for a fleet without submit nodes. */
    static Card unknown(FleetQuery.Result<List<JobState>> result) {
        List<String> sentences = new ArrayList<>();
        List<String> without = result.answers().keySet().stream()
                .filter(node -> requireNonNull(result.answers().get(node)).isEmpty())
                .sorted(NaturalOrder::compare)
                .toList();
        if (!without.isEmpty())
            sentences.add("It is not in the queue or the recent history of " + NodeNames.of(without) + ".");
        NodeNames.byValue(result.problems()).entrySet().stream()
                .limit(3)
                .forEach(problem -> sentences.add(NodeNames.of(problem.getValue()) + ": "
                        + problem.getKey().replaceFirst("\\.?$", ".")));
        return Card.plain(
                Tone.PLAIN,
                "Cannot tell its state in the queue",
                sentences.isEmpty()
                        ? "Add its submit node to the fleet, and this shows its state and HoldReason."
                        : String.join(" ", sentences));
    }
}
