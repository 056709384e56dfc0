package org.slotwarden.daemon.fix;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.daemon.journal.IncidentTracker;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Sizes;

/** Sees whether each fix has cleared its finding, and says so in the journal. */
public final class FollowUp {
    /** Long enough for two surveys, and for a stuck task to be found again. */
    private static final long CGROUP_MILLIS = 70_000;
    /** A restart waits for jobs to end, and a knob for the next job. Such a fix is never reported as failed. */
    private static final long CONDOR_MILLIS = 7 * 86_400_000L;

    private static final int MAX_WAITING = 1000;

    private record Waiting(Finding finding, boolean prompt, long deadlineMillis) {}

    private final Journal journal;
    private final IncidentTracker incidents;
    private final Scheduler clock;
    private final Map<String, Waiting> waiting = new ConcurrentHashMap<>();

    public FollowUp(Journal journal, IncidentTracker incidents, Scheduler clock) {
        this.journal = journal;
        this.incidents = incidents;
        this.clock = clock;
    }

    /** @param prompt whether the fix should work at once */
    void expect(Finding finding, boolean prompt) {
        if (waiting.size() < MAX_WAITING)
            waiting.put(
                    IncidentTracker.subject(finding),
                    new Waiting(finding, prompt, clock.steadyMillis() + (prompt ? CGROUP_MILLIS : CONDOR_MILLIS)));
    }

    /** Takes the open findings. Call on the sampler's lane. */
    public void update(List<Finding> open) {
        if (waiting.isEmpty()) return;
        Set<String> standing = open.stream().map(IncidentTracker::subject).collect(toSet());
        waiting.forEach((subject, one) -> {
            Finding finding = one.finding();
            boolean gone = !standing.contains(subject);
            if ((!gone && clock.steadyMillis() < one.deadlineMillis())
                    || !waiting.remove(subject, one)
                    || (!gone && !one.prompt())) return;
            String what = "“"
                    + FindingKind.find(finding.kind()).map(FindingKind::title).orElse(finding.kind()) + "”"
                    + (finding.slot() == null ? "" : " in " + finding.slot());
            Finding checked = FindingKind.ACTION_CHECKED.of(
                    gone ? Severity.ADVICE : Severity.WARNING,
                    gone
                            ? "After the fix, " + what + " has cleared."
                            : "The fix has not cleared " + what + " in " + Sizes.duration(CGROUP_MILLIS) + ".",
                    null,
                    new Evidence().with("cleared", gone).build());
            journal.append(
                    Event.ACTION,
                    finding.incident(),
                    null,
                    checked.about(finding.slot(), finding.runId(), finding.jobId(), finding.owner()),
                    null,
                    null);
            if (gone && finding.incident() != null) incidents.mended(finding.incident());
        });
    }
}
