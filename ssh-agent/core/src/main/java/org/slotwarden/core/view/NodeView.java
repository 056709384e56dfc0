package org.slotwarden.core.view;

import static java.util.Objects.requireNonNullElse;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.CondorVersion;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.Job;
import org.slotwarden.core.sample.JobProcesses;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.core.sample.NodeSample;
import org.slotwarden.core.sample.Survey;
import org.slotwarden.core.sample.Task;

/**
 * The input to the detectors of standing conditions.
 *
 * @param ads the startd's last answer; null if the startd has not answered
 */
@RecordBuilder
public record NodeView(
        long atMillis,
        NodeFacts facts,
        NodeSample sample,
        List<Run> runs,
        @Nullable StartdAds ads,
        CondorConfig config,
        Survey survey,
        Policy policy)
        implements NodeViewBuilder.With {
    /** JobStart is set as the starter is forked. A JobStart further than this from a starter's start belongs to another job. */
    private static final long SAME_START_MILLIS = 10_000;

    public @Nullable CondorVersion version() {
        return ads == null ? null : ads.version();
    }

    public int cgroupVersion() {
        return requireNonNullElse(facts.cgroupVersion(), 2);
    }

    /** The run that these processes belong to, or null if that is not certain. */
    public @Nullable Run runOf(JobProcesses processes) {
        return runOf(processes.starter(), processes.slot());
    }

    /** @param slot the short name in the starter's arguments */
    public @Nullable Run runOf(Task starter, @Nullable String slot) {
        for (Run run : runs) {
            if (run.starter() != null && run.starter().task().equals(starter)) return run;
        }
        for (Run run : runs) {
            Job job = run.job();
            boolean sameSlot = run.slot().equals(slot)
                    || (runs.size() == 1 && survey.starters().size() == 1);
            if (run.starter() == null && sameSlot && job != null && startedWith(job.startSeconds(), starter))
                return run;
        }
        return null;
    }

    private boolean startedWith(@Nullable Long startSeconds, Task starter) {
        return startSeconds != null
                && facts.bootsMillis()
                        .anyMatch(boot ->
                                Math.abs(startSeconds * 1000 - boot - starter.startTicks() * 10) <= SAME_START_MILLIS);
    }
}
