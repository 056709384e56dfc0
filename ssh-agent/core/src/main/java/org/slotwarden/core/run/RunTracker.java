package org.slotwarden.core.run;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.Job;
import org.slotwarden.core.sample.JobContainer;
import org.slotwarden.core.sample.NodeSample;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotNaming;
import org.slotwarden.core.sample.SlotSample;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.core.sample.Starter;

/**
 * Joins slot cgroups with the startd's ads, from sample to sample.
 *
 * <p>Slots are reused within a second, so an ad may describe the job before or after the one that we see. A job is
 * therefore tied to a run only if that run was there both before the startd was asked and after it answered.
 */
public final class RunTracker {
    private final SlotNaming naming;
    private final Set<Job> everTied = new HashSet<>();
    private Map<String, Run> runs = Map.of();
    private Map<SlotCgroup, SlotSample> lastSlots = Map.of();
    private List<Job> jobs = List.of();
    private Set<String> asked = Set.of();

    public RunTracker(SlotNaming naming) {
        this.naming = naming;
    }

    /** Notes that a query of the startd starts now. Returns the run ids to pass to {@code update} with the answer. */
    public Set<String> ask() {
        asked = Set.copyOf(runs.keySet());
        return asked;
    }

    /** Whether a run has appeared since the last query started. */
    public boolean anyUnasked() {
        return runs.values().stream().anyMatch(run -> run.starter() != null && !asked.contains(run.id()));
    }

    public Set<Integer> starterPids() {
        return runs.values().stream()
                .map(Run::starter)
                .filter(Objects::nonNull)
                .map(Starter::pid)
                .collect(toSet());
    }

    /** Whether a run is waiting for the startd to name its job. */
    public boolean anyUnnamed() {
        return runs.values().stream().anyMatch(run -> run.starter() != null && run.job() == null);
    }

    public List<Run> update(NodeSample sample) {
        return update(sample, jobs, Set.of());
    }

    /**
     * @param sample taken after the startd answered
     * @param askedAbout what {@link #ask()} returned before the startd was asked
     */
    public List<Run> update(NodeSample sample, List<Job> answer, Set<String> askedAbout) {
        jobs = answer;
        Map<String, Run> next = new LinkedHashMap<>();
        Map<SlotCgroup, SlotSample> slots = new HashMap<>();
        for (SlotSample slot : sample.slots()) {
            slots.put(slot.cgroup(), slot);
            if (!slot.populated()) continue;
            Run run = run(slot, askedAbout);
            next.put(run.id(), run);
        }
        Set<Job> current = new HashSet<>(answer);
        everTied.retainAll(current);
        for (Run run : next.values()) if (run.job() != null) everTied.add(run.job());
        for (Job job : answer) {
            Run run = everTied.contains(job) ? null : uncontained(job, sample);
            if (run != null) next.put(run.id(), run);
        }
        runs = next;
        lastSlots = slots;
        return next.values().stream()
                .sorted(Comparator.comparing(Run::slot, SlotNaming.ORDER))
                .toList();
    }

    private Run run(SlotSample slot, Set<String> askedAbout) {
        Starter starter = slot.starter();
        String id = slot.cgroup().inode() + (starter == null ? "" : "-" + starter.pid() + "-" + starter.startTicks());
        Run known = runs.get(id);
        Job job = known == null ? null : known.job();
        if (job == null && starter != null && askedAbout.contains(id)) {
            // The longest name wins: "slot1_1@host" is also the end of "big_slot1_1@host".
            job = jobs.stream()
                    .filter(ad -> naming.isOf(slot.cgroup(), ad))
                    .max(Comparator.comparingInt(ad -> ad.slotName().length()))
                    .orElse(null);
        }
        String name =
                job != null ? naming.shorten(job.slotName()) : known != null ? known.slot() : guess(slot.cgroup());
        return new Run(
                id,
                name,
                job,
                slot.cgroup(),
                starter,
                slot.memory(),
                slot.status(),
                known != null ? known.inheritedBytes() : inherited(slot),
                null);
    }

    private String guess(SlotCgroup cgroup) {
        JobContainer container = cgroup.container();
        if (container == null) return naming.guess(cgroup.path());
        return container.slot().isEmpty() ? "slot1" : container.slot();
    }

    /** HTCondor reuses a cgroup that it cannot remove, with whatever the last job left in it. */
    private @Nullable Long inherited(SlotSample slot) {
        SlotSample before = lastSlots.get(slot.cgroup());
        boolean shared = slot.starter() != null && slot.starter().sharesCgroup();
        if (shared) return null;
        // With no process left, only files in tmpfs can remain.
        return before == null ? 0L : requireNonNullElse(before.memory().sharedBytes(), 0L);
    }

    /** The run of a job that is outside any slot cgroup. The slot's empty cgroup, if any, still has what the job charged there. */
    private @Nullable Run uncontained(Job job, NodeSample sample) {
        SlotSample empty = null;
        for (SlotSample slot : sample.slots()) {
            if (!naming.isOf(slot.cgroup(), job)) continue;
            if (slot.starter() != null) return null;
            if (!slot.populated() && slot.cgroup().container() == null) empty = slot;
        }
        String name = naming.shorten(job.slotName());
        return new Run(
                name + "-" + job.id() + "-" + job.startSeconds(),
                name,
                job,
                empty == null ? null : empty.cgroup(),
                null,
                empty == null ? SlotMemory.UNKNOWN : empty.memory(),
                empty == null ? SlotStatus.UNKNOWN : empty.status(),
                null,
                null);
    }
}
