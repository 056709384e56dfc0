package org.slotwarden.app.view.frame;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.animation.PauseTransition;
import javafx.util.Duration;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.past.JobTrace;
import org.slotwarden.app.past.SubmitNodes;
import org.slotwarden.app.view.common.StatusLine;
import org.slotwarden.app.view.detail.Details;
import org.slotwarden.app.view.detail.JobDetails;
import org.slotwarden.protocol.model.JobState;

/** Asks the fleet about a job once its id has been typed. */
public final class JobLookup {
    private final Fleet fleet;
    private final JobDetails details;
    private final StatusLine status;
    private final Consumer<Supplier<Details>> shown;
    /** Waits for typing to pause, because "4411.1" may be the start of "4411.12". */
    private final PauseTransition settle = new PauseTransition(Duration.millis(500));

    private final PauseTransition verdictDelay = new PauseTransition(Duration.seconds(3));
    /** The job's unfinished runs: run id to node name. */
    private final Map<String, String> running = new HashMap<>();

    private @Nullable String job;
    private @Nullable FleetQuery<JobTrace> lastQuery;
    private @Nullable FleetQuery<List<JobState>> queueQuery;
    private FleetQuery.@Nullable Result<JobTrace> traces;
    private FleetQuery.@Nullable Result<List<JobState>> queues;
    private volatile Supplier<Details> answer = () -> JobDetails.searching("");

    /** @param shown receives the supplier that the detail pane should follow */
    public JobLookup(Fleet fleet, JobDetails details, StatusLine status, Consumer<Supplier<Details>> shown) {
        this.fleet = fleet;
        this.details = details;
        this.status = status;
        this.shown = shown;
        settle.setOnFinished(event -> ask());
        verdictDelay.setOnFinished(event -> ask());
    }

    /** Looks up the job that the filter names. Returns false if it names none. */
    public boolean follow(Filter filter) {
        String named = filter.job().orElse(null);
        if (named != null) shown.accept(() -> answer.get());
        if (Objects.equals(named, job)) return named != null;
        job = named;
        settle.stop();
        verdictDelay.stop();
        running.clear();
        if (lastQuery != null) lastQuery.cancel();
        lastQuery = null;
        if (queueQuery != null) queueQuery.cancel();
        queueQuery = null;
        traces = null;
        queues = null;
        if (named == null) return false;
        answer = () -> JobDetails.searching(named);
        settle.playFromStart();
        return true;
    }

    public void askAgain() {
        if (job == null) return;
        shown.accept(() -> answer.get());
        if (lastQuery == null || lastQuery.result().isDone()) settle.playFromStart();
    }

    /** Repeats the search when one of the job's unfinished runs has ended. */
    public void refresh() {
        if (job == null
                || !running.entrySet()
                        .removeIf(run -> fleet.node(run.getValue())
                                .filter(node -> node.connected()
                                        && !node.roster().runs().containsKey(run.getKey()))
                                .isPresent())) return;
        // Wait first: the verdict on a kill arrives a moment after the run has gone.
        verdictDelay.playFromStart();
    }

    private void ask() {
        String named = requireNonNull(job);
        FleetQuery<JobTrace> query = JobTrace.search(fleet, named);
        lastQuery = query;
        status.follow("Searching for the job", query, result -> {
            if (!query.equals(lastQuery)) return;
            traces = result;
            show(named);
            running.clear();
            result.answers()
                    .forEach((node, trace) -> trace.runs().stream()
                            .filter(run -> run.end() == null)
                            .forEach(run -> running.put(run.runId(), node)));
        });
        askQueues();
    }

    /** Asks the submit nodes in a separate query, so that a busy schedd does not delay the verdicts. */
    public void askQueues() {
        String named = job;
        if (named == null) return;
        FleetQuery<List<JobState>> query = SubmitNodes.search(fleet, named);
        queueQuery = query;
        status.follow("Asking the submit nodes", query, result -> {
            if (!query.equals(queueQuery)) return;
            queues = result;
            show(named);
        });
    }

    private void show(String named) {
        FleetQuery.Result<JobTrace> ran = traces;
        FleetQuery.Result<List<JobState>> queued = queues;
        if (ran != null) answer = () -> details.of(named, ran, queued);
    }
}
