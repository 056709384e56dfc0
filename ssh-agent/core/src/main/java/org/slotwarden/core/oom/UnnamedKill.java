package org.slotwarden.core.oom;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.Job;
import org.slotwarden.core.sample.SlotNaming;
import org.slotwarden.core.sample.SlotUse;
import org.slotwarden.protocol.model.Finding;

/**
 * A kill in a slot whose job was not known at the time. The verdict methods return null unless the job is certain.
 *
 * @param fromMillis with {@code toMillis}, the wall-clock interval that contains the kill
 */
public record UnnamedKill(OomKill kill, KillContext context, String slotPath, long fromMillis, long toMillis) {
    /** The verdict, if the victim's run has counted the kill and its job has since been identified. */
    public @Nullable Finding verdictAmongRuns(List<Run> runs) {
        Run victim = context.run();
        for (Run run : runs) {
            Job job = run.job();
            if (victim != null
                    && run.id().equals(victim.id())
                    && job != null
                    && run.starter() != null
                    && !run.starter().sharesCgroup()
                    && OomVerdict.rose(0L, run.status().oomKills()))
                return OomVerdict.of(kill, context, job.id(), job.owner());
        }
        return null;
    }

    /**
     * The verdict, if process ids and times agree on one job. Times alone decide nothing: they are whole seconds, and
     * a slot can be reused within a second.
     *
     * @param uses all slot uses that end at or after {@code fromMillis}, running jobs included
     */
    public @Nullable Finding verdictAmongUses(List<SlotUse> uses, SlotNaming naming) {
        List<SlotUse> inSlot = uses.stream()
                .filter(use -> naming.belongsTo(slotPath, use.slotName()))
                .toList();
        List<SlotUse> atTheTime = inSlot.stream()
                .filter(use -> use.fromMillis() <= toMillis && use.toMillis() >= fromMillis)
                .toList();
        List<SlotUse> found = atTheTime.stream()
                .filter(use -> use.killed() && use.pid() != null && use.pid() == kill.pid())
                .toList();
        if (found.isEmpty() && atTheTime.size() == 1 && lastBeforeVictim(atTheTime.get(0), inSlot)) found = atTheTime;
        return found.size() == 1
                ? OomVerdict.of(
                        kill, context, found.get(0).jobId(), found.get(0).owner())
                : null;
    }

    /** Process ids rise, so a job's children come after its first process and before the next job's. */
    private boolean lastBeforeVictim(SlotUse use, List<SlotUse> inSlot) {
        Integer first = use.pid();
        return first != null
                && first < kill.pid()
                && inSlot.stream()
                        .noneMatch(other -> other.pid() != null && other.pid() > first && other.pid() <= kill.pid());
    }
}
