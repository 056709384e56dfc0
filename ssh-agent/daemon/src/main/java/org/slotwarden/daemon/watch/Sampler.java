package org.slotwarden.daemon.watch;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorVersion;
import org.slotwarden.core.condor.SlotNames;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.run.Estimate;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.run.RunTracker;
import org.slotwarden.core.sample.NodeSample;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotSample;
import org.slotwarden.core.sample.Task;
import org.slotwarden.daemon.condor.CondorReader;
import org.slotwarden.daemon.node.Signals;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.runtime.Trigger;
import org.slotwarden.protocol.text.Causes;

/** Samples the node, every two seconds and whenever a cgroup comes or goes, and keeps runs tied to their jobs. */
public final class Sampler {
    public static final long PERIOD_MILLIS = 2000;
    private static final long THOROUGH_MILLIS = 15_000;
    private static final long MAX_RETRY_MILLIS = 60_000;

    /** While the startd is silent, a job that it has yet to name may have no limit at all. */
    private static final long UNNAMED_RETRY_MILLIS = 10_000;
    /** A new cgroup is empty at first, and nothing signals when its job moves in. On a busy node that takes seconds. */
    private static final long NEW_CGROUP_MILLIS = 10_000;

    private static final long FIRST_LOOK_MILLIS = 20;
    private static final long LATER_LOOK_MILLIS = 200;

    /**
     * One sample, with its runs.
     *
     * @param complete whether every starter that the last survey saw has a run here
     * @param answered whether the startd has answered at least once
     */
    public record Sampled(NodeSample node, List<Run> runs, boolean complete, boolean answered) {}

    private final SampleSource source;
    private final Signals signals;
    private final CondorReader condor;
    private final Scheduler clock;
    private final Lane lane;
    private final Lane queries;
    private final RunTracker tracker = new RunTracker(SlotNames.CONDOR);
    private final Trigger changed;
    private final Trigger followUp;
    private Consumer<Sampled> listener = sampled -> {};

    private long thoroughDueMillis;
    /** When each slot cgroup without a job was first seen empty. */
    private Map<SlotCgroup, Long> emptySinceMillis = Map.of();

    private long changedMillis = -NEW_CGROUP_MILLIS;
    private boolean answered;
    private boolean asking;
    private boolean adsStale = true;
    private long askAfterMillis;
    private long retryMillis = 500;
    private Set<Integer> starters = Set.of();
    private volatile @Nullable String startdProblem;
    private volatile @Nullable StartdAds lastAds;
    private volatile Sampled last = new Sampled(NodeSample.NONE, List.of(), false, false);
    private Map<String, Estimate> estimates = Map.of();
    private boolean surveyed;
    private boolean hasStartd = true;
    private long askedMillis;

    public Sampler(SampleSource source, Signals signals, CondorReader condor, Scheduler scheduler, Lane lane) {
        this.source = source;
        this.signals = signals;
        this.condor = condor;
        this.lane = lane;
        clock = scheduler;
        queries = scheduler.lane("startd");
        followUp = new Trigger(lane, this::sample);
        changed = new Trigger(lane, () -> {
            changedMillis = clock.steadyMillis();
            sample();
        });
    }

    /** @param listener gets every sample, on the sampler's lane */
    public void start(Consumer<Sampled> listener) {
        this.listener = listener;
        signals.followCgroups(changed::pull);
        lane.every(0, PERIOD_MILLIS, this::sample);
    }

    /** Samples now. Call on the sampler's lane. */
    public Sampled sample() {
        NodeSample node = read();
        return publish(node, tracker.update(node));
    }

    /** Samples again soon while a job or a shell may be about to enter its cgroup. With no slots, the new cgroup is their parent. */
    private void followUp(List<SlotSample> slots) {
        long now = clock.steadyMillis();
        Map<SlotCgroup, Long> empty = new HashMap<>();
        for (SlotSample slot : slots)
            if (slot.starter() == null) empty.put(slot.cgroup(), emptySinceMillis.getOrDefault(slot.cgroup(), now));
        emptySinceMillis = empty;
        boolean awaited = (slots.isEmpty() || source.awaitsShell()) && now - changedMillis < PERIOD_MILLIS;
        long age = now - empty.values().stream().reduce(awaited ? changedMillis : -NEW_CGROUP_MILLIS, Math::max);
        if (age < NEW_CGROUP_MILLIS) followUp.pullAfter(Math.min(LATER_LOOK_MILLIS, FIRST_LOOK_MILLIS + age));
    }

    private NodeSample read() {
        boolean thorough = clock.steadyMillis() >= thoroughDueMillis;
        if (thorough) thoroughDueMillis = clock.steadyMillis() + THOROUGH_MILLIS;
        NodeSample node = source.sample(thorough);
        signals.sampled();
        followUp(node.slots());
        return node;
    }

    private Sampled publish(NodeSample node, List<Run> runs) {
        Sampled sampled = new Sampled(
                node,
                Run.withEstimates(runs, estimates),
                surveyed && runs.stream().filter(run -> run.starter() == null).count() >= starters.size(),
                answered);
        last = sampled;
        listener.accept(sampled);
        // A new run is asked about at once; one that the startd failed to name, at growing intervals.
        boolean due = clock.steadyMillis() >= askAfterMillis && (adsStale || tracker.anyUnnamed());
        if (hasStartd && !asking && (due || tracker.anyUnasked())) ask();
        return sampled;
    }

    /**
     * Takes in a survey: a job with no slot cgroup shows only by its starter. Safe for any thread.
     *
     * @param adsMaxAgeMillis how old the startd's answer may get
     */
    public void surveyed(
            Set<Task> allStarters, Map<String, Estimate> byRun, boolean startdConfigured, long adsMaxAgeMillis) {
        lane.execute(() -> {
            Set<Integer> others = allStarters.stream().map(Task::pid).collect(Collectors.toCollection(HashSet::new));
            others.removeAll(tracker.starterPids());
            adsStale |= !others.equals(starters) || clock.steadyMillis() - askedMillis >= adsMaxAgeMillis;
            starters = others;
            estimates = byRun;
            surveyed = true;
            hasStartd = startdConfigured || !allStarters.isEmpty();
            if (!hasStartd) startdProblem = null;
        });
    }

    private void ask() {
        asking = true;
        askedMillis = clock.steadyMillis();
        adsStale = false;
        Set<String> askedAbout = tracker.ask();
        queries.execute(() -> {
            StartdAds ads = null;
            try {
                ads = condor.ads();
                startdProblem = null;
                if (ads.version() != null || lastAds == null) lastAds = ads;
            } catch (IOException e) {
                startdProblem = Causes.of(e);
            } finally {
                StartdAds answer = ads;
                lane.execute(() -> answered(answer, askedAbout));
            }
        });
    }

    private void answered(@Nullable StartdAds ads, Set<String> askedAbout) {
        asking = false;
        answered |= ads != null;
        NodeSample node = read();
        List<Run> runs = ads == null ? tracker.update(node) : tracker.update(node, ads.jobs(), askedAbout);
        adsStale |= ads == null;
        long longest = ads == null && tracker.anyUnnamed() ? UNNAMED_RETRY_MILLIS : MAX_RETRY_MILLIS;
        retryMillis = ads == null || tracker.anyUnnamed() ? Math.min(longest, retryMillis * 2) : 500;
        askAfterMillis = clock.steadyMillis() + retryMillis;
        publish(node, runs);
    }

    /** Why the startd's last answer is missing, or null. */
    public @Nullable String startdProblem() {
        return startdProblem;
    }

    /** The startd's last answer. Safe for any thread, as are the methods below. */
    public @Nullable StartdAds ads() {
        return lastAds;
    }

    /** Whether a job that the kernel's OOM killer ends is kept from leaving the queue as Completed. */
    public boolean mayOomKill() {
        CondorVersion version = condorVersion();
        int cgroups = requireNonNullElse(source.facts().cgroupVersion(), 2);
        // A hold can go on through a restart before the startd has said its version, which matters on v1 alone.
        return version == null ? cgroups == 2 : !version.letsOomVictimsComplete(cgroups);
    }

    @Nullable
    CondorVersion condorVersion() {
        StartdAds known = lastAds;
        return known == null ? null : known.version();
    }

    public Sampled last() {
        return last;
    }
}
