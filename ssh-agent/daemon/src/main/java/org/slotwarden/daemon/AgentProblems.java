package org.slotwarden.daemon;

import java.util.ArrayList;
import java.util.List;
import org.slotwarden.core.inspect.Inspection;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.daemon.history.HistoryRecorder;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.policy.PolicyStore;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.watch.KillWatch;
import org.slotwarden.daemon.watch.Sampler;
import org.slotwarden.daemon.watch.SurveyWatch;
import org.slotwarden.daemon.watch.ThreadWatch;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.text.Sizes;

/** The agent's findings and notes about itself: what it cannot store and what it cannot read. */
record AgentProblems(
        NodeFacts facts,
        PolicyStore policies,
        Journal journal,
        HistoryRecorder history,
        Sampler sampler,
        KillWatch kills,
        SurveyWatch surveys,
        ThreadWatch threads,
        Scheduler clock,
        List<String> standing) {
    /** Longer than a survey takes even when every HTCondor tool times out. */
    private static final long SURVEY_STUCK_MILLIS = 180_000;

    List<Finding> findings() {
        List<Finding> findings = new ArrayList<>();
        if (policies.problem() != null)
            findings.add(FindingKind.AGENT_POLICY_UNREADABLE.of(
                    "The stored policy cannot be read, so the agent only observes: " + policies.problem() + ".",
                    "Set the policy again."));
        if (journal.problem() != null || history.problem() != null) {
            findings.add(FindingKind.AGENT_JOURNAL_UNWRITABLE.of(
                    journal.problem() != null
                            ? "Events are kept in memory only: " + journal.problem() + "."
                            : "History is being lost: " + history.problem() + ".",
                    "Free space in the agent's state directory."));
        }
        long surveyMillis = clock.steadyMillis() - surveys.lookedMillis();
        long threadsMillis = clock.steadyMillis() - threads.lookedMillis();
        if (Math.max(surveyMillis, threadsMillis) >= SURVEY_STUCK_MILLIS)
            findings.add(
                    FindingKind.AGENT_SURVEY_STUCK.of(
                            "The agent's "
                                    + (surveyMillis >= threadsMillis
                                            ? "survey of the node's processes"
                                            : "search for stuck tasks")
                                    + " has not finished for " + Sizes.duration(Math.max(surveyMillis, threadsMillis))
                                    + ", so those findings are out of date. Limits are still enforced.",
                            "Reading /proc can wait for a task that is stuck in the kernel. Look for hung-task reports with: dmesg | slotwarden-agent explain -"));
        return findings;
    }

    List<String> notes() {
        List<String> notes = new ArrayList<>(standing);
        if (sampler.startdProblem() != null)
            notes.add(
                    "The startd does not answer, so new jobs and their owners are unknown: " + sampler.startdProblem());
        if (kills.problem() != null)
            notes.add("The kernel log cannot be read, so the cause of OOM kills may be unknown: " + kills.problem());
        if (facts.cgroupVersion() == null) notes.add(Inspection.NO_CONTROLLER);
        return notes;
    }
}
