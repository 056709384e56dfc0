package org.slotwarden.daemon.enforce;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.enforce.Effect;
import org.slotwarden.core.enforce.EndRequest;
import org.slotwarden.core.enforce.Input;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.daemon.act.JobEnder;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.runtime.Trigger;
import org.slotwarden.protocol.text.Causes;

/**
 * Keeps the startd's configuration in step with the runs being ended, on a lane of its own, and tracks whether that works.
 *
 * <p>A reconfig keeps the startd from answering, and restarts the timer on which it evaluates its policy. So new requests
 * are spaced out and go in together, and requests for departed jobs stay until the next reconfig.
 */
final class HoldRoute {
    private static final long CHECK_MILLIS = 300_000;
    private static final long RETRY_MILLIS = 20_000;
    private static final long LOOK_AGAIN_MILLIS = 1000;
    private static final long NEVER = Long.MIN_VALUE / 2;

    private final JobEnder ender;
    private final Scheduler clock;
    private final Lane lane;
    private final Trigger apply;
    private final Trigger spaced;
    private final Consumer<Input> answers;

    private volatile Effect.@Nullable RequestEnds wanted;
    private volatile Effect.@Nullable RequestEnds attempted;
    private volatile @Nullable String problem;

    /** The requests that the startd was last told to read; null if unknown or withdrawn. */
    private @Nullable List<EndRequest> lastSent;

    private boolean withdrawn;
    private long policyRevision = -1;
    private long callOffs;
    private long lastRequestMillis = NEVER;
    private long checkAtMillis;

    /** @param answers takes an input from any thread */
    HoldRoute(JobEnder ender, Scheduler scheduler, Consumer<Input> answers) {
        this.ender = ender;
        this.answers = answers;
        clock = scheduler;
        lane = scheduler.lane("holds");
        apply = new Trigger(lane, this::apply);
        spaced = new Trigger(lane, this::apply);
    }

    void start() {
        lane.every(RETRY_MILLIS, RETRY_MILLIS, this::apply);
    }

    void want(Effect.RequestEnds next) {
        wanted = next;
        apply.pull();
    }

    /** Why the startd would not act on a request, or null if it would as far as we know. */
    @Nullable
    String problem() {
        return problem;
    }

    String remedy() {
        return ender.remedy();
    }

    boolean settled() {
        return Objects.equals(wanted, attempted);
    }

    private void apply() {
        Effect.RequestEnds now = wanted;
        if (now == null) return;
        boolean calledOff = callOffs != now.callOffs();
        callOffs = now.callOffs();
        if (lastSent != null
                && (calledOff || policyRevision != now.policyRevision())
                && !now.requests().containsAll(lastSent)) lastSent = null;
        try {
            if (now.armed()) arm(now);
            else withdraw();
        } catch (IOException e) {
            // A submit node that shares its pool's policy has no job to hold.
            boolean noJobsHere = now.requests().isEmpty() && ender.runsNoJobs();
            if (noJobsHere && now.armed()) lastSent = List.of();
            withdrawn = noJobsHere && !now.armed();
            // After a reboot the agent is up before the startd, which reads our file as it starts.
            boolean startdNotUp = e instanceof JobEnder.NoAnswerException && !now.anyJobs();
            problem = now.armed() && !noJobsHere && !startdNotUp ? Causes.of(e) : null;
            if (startdNotUp) checkAtMillis = 0;
            if (noJobsHere) checkAtMillis = clock.steadyMillis() + CHECK_MILLIS;
        } finally {
            attempted = now;
        }
        readRules(now);
    }

    private void withdraw() throws IOException {
        lastSent = null;
        problem = null;
        if (!withdrawn) ender.withdraw();
        withdrawn = true;
    }

    private void arm(Effect.RequestEnds now) throws IOException {
        withdrawn = false;
        // Only once for each start and policy change: if configuration management removes the file, we do not fight it.
        if (policyRevision != now.policyRevision()) {
            ender.install();
            policyRevision = now.policyRevision();
            checkAtMillis = 0;
        }
        List<EndRequest> ready =
                now.requests().stream().filter(EndRequest::forStartd).toList();
        boolean waiting = lastSent != null && !lastSent.containsAll(ready);
        if (waiting && clock.steadyMillis() < lastRequestMillis + now.spacingMillis())
            spaced.pullAfter(LOOK_AGAIN_MILLIS);
        else if (waiting || lastSent == null) request(ready);
        else if (clock.steadyMillis() >= checkAtMillis) check(ready);
        else if (problem != null) verify();
    }

    /** If verifying fails, writes the requests again: the site may have set a knob in a form that our file does not wrap yet. */
    private void check(List<EndRequest> ready) throws IOException {
        try {
            checkAtMillis = clock.steadyMillis() + CHECK_MILLIS;
            verify();
        } catch (IOException e) {
            request(ready);
        }
    }

    private void request(List<EndRequest> ready) throws IOException {
        lastSent = null;
        ender.request(ready);
        lastSent = ready;
        checkAtMillis = clock.steadyMillis() + CHECK_MILLIS;
        try {
            verify();
        } catch (IOException first) {
            // condor_reconfig returns before the startd has read its files, so try once more.
            verify();
        } finally {
            lastRequestMillis = ready.isEmpty() ? NEVER : clock.steadyMillis();
        }
    }

    private void verify() throws IOException {
        if (callOffPending()) {
            checkAtMillis = 0;
            return;
        }
        ender.verify();
        problem = null;
    }

    /** Whether a call-off has yet to be applied. A call-off must not wait behind queries to a slow startd. */
    private boolean callOffPending() {
        return requireNonNull(wanted).callOffs() != callOffs;
    }

    /** Reads the hold codes that jobs expect. If this keeps failing, the job is OOM-killed at its deadline, which suits any rule. */
    private void readRules(Effect.RequestEnds now) {
        List<String> ids = now.requests().stream()
                .filter(request -> request.code() == HoldCode.AUTO)
                .map(EndRequest::globalJobId)
                .toList();
        if (ids.isEmpty() || callOffPending()) return;
        try {
            answers.accept(new Input.RulesRead(ender.awaitedCodes(ids)));
        } catch (IOException e) {
            Log.warn("cannot read the ads of the jobs that are to be held: " + Causes.of(e));
            if (problem == null) checkAtMillis = 0;
            spaced.pullAfter(now.spacingMillis());
        }
    }
}
