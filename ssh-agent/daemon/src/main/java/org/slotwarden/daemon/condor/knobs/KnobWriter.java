package org.slotwarden.daemon.condor.knobs;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.closing.ClosedFinding;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.DropIn;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.condor.KnobFile;
import org.slotwarden.core.condor.NoticeConfig;
import org.slotwarden.core.condor.OvercommitConfig;
import org.slotwarden.core.condor.PeakCron;
import org.slotwarden.core.condor.PolicyKnobs;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.condor.StartdMemory;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.pool.Notice;
import org.slotwarden.daemon.condor.CondorControl;
import org.slotwarden.daemon.condor.CondorReader;
import org.slotwarden.daemon.files.JsonFile;
import org.slotwarden.daemon.node.NodeAccess;
import org.slotwarden.daemon.policy.Knobs;
import org.slotwarden.daemon.policy.PolicyStore;
import org.slotwarden.daemon.pool.StartdSettings;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.protocol.model.Closure;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.KnobState;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;

/**
 * Keeps our knob file in step with the policy and the node's closure, and reads back what HTCondor made of the file. Not
 * thread-safe: use from one lane.
 */
public final class KnobWriter implements Knobs, StartdSettings {
    private static final long CHECK_MILLIS = 300_000;
    private static final long RETRY_MILLIS = 30_000;

    private final String host;
    private final CondorReader condor;
    private final CondorControl control;
    private final PolicyStore policies;
    private final Supplier<@Nullable StartdAds> ads;
    private final OvercommitKnobs overcommit;
    private final Runnable changed;
    private final Scheduler clock;
    private final JsonFile<Closure> closureFile;
    /** Exists from before our file changes until the startd is reconfigured, so that a crash in between leaves no node closed. */
    private final JsonFile<Boolean> unreadFile;

    private final Set<Knob.Reader> reconfigsOwed = EnumSet.noneOf(Knob.Reader.class);
    private long dueMillis;
    /** The retry delay. It grows, since each attempt to reach an unresponsive daemon delays other changes. */
    private long backoffMillis;

    private boolean installed;
    private volatile @Nullable Closure closure;
    private boolean unread;
    private volatile List<Notice> notices = List.of();
    private volatile List<KnobState> states = List.of();
    private volatile @Nullable KnobState start;
    private volatile @Nullable String problem;

    /** @param changed called when the knob file has changed */
    public KnobWriter(
            NodeAccess node,
            PolicyStore policies,
            Supplier<@Nullable StartdAds> ads,
            OvercommitKnobs overcommit,
            Runnable changed,
            Scheduler clock) {
        this.overcommit = overcommit;
        host = NoticeConfig.name(node.source().facts().host());
        condor = node.condor();
        control = node.condorControl();
        this.policies = policies;
        this.ads = ads;
        this.changed = changed;
        this.clock = clock;
        closureFile = new JsonFile<>(node.state(), "closed.json", Closure.class);
        closure = closureFile.load();
        unreadFile = new JsonFile<>(node.state(), "reconfig-owed.json", Boolean.class);
        unread = unreadFile.load() != null;
        if (unread) reconfigsOwed.add(Knob.Reader.STARTD);
        // Enforcement must know from its first step that the node may have extra jobs.
        try {
            String text = control.knobFile();
            overcommit.found(text);
            notices = NoticeConfig.in(text);
        } catch (IOException e) {
            problem = Causes.of(e);
        }
    }

    public void start(Lane lane) {
        lane.every(0, RETRY_MILLIS, () -> {
            if (clock.steadyMillis() >= dueMillis || overcommit.outdated()) syncKnobFile();
        });
    }

    @Override
    public void check(Policy old, Policy next) throws IOException {
        Map<Knob, String> before = old.knobs();
        Map<Knob, String> after = next.knobs();
        if (Stream.of(Knob.MEMORY, Knob.RESERVED_MEMORY)
                .noneMatch(knob -> after.containsKey(knob) && !after.get(knob).equals(before.get(knob)))) return;
        String fault = fault(condor.config().with(after));
        if (fault != null) throw new BadInputException(fault);
    }

    private @Nullable String fault(CondorConfig config) {
        StartdAds known = ads.get();
        return config.runs("STARTD") ? StartdMemory.fault(config, known == null ? null : known.detectedBytes()) : null;
    }

    @Override
    public String stage(Policy policy) throws IOException {
        String before = control.knobFile();
        installed = false;
        write(policy, closure);
        return before;
    }

    @Override
    public void unstage(String before) {
        try {
            control.setKnobFile(before);
            changed.run();
        } catch (IOException e) {
            problem = Causes.of(e);
            dueMillis = 0;
        }
    }

    /** If configuration management removes our static file, it is reinstalled only after a change and when the agent starts. */
    @Override
    public void apply() {
        installed = false;
        syncKnobFile();
    }

    private void syncKnobFile() {
        // Do not remove knobs just because the stored policy could not be read.
        if (policies.problem() != null) return;
        try {
            write(policies.current().policy(), closure);
            problem = null;
        } catch (IOException e) {
            problem = Causes.of(e);
        }
        readBack();
    }

    @Override
    public void setNotices(List<Notice> wanted) {
        notices = wanted;
        apply();
    }

    @Override
    public boolean setClosure(@Nullable Closure wanted) throws IOException {
        if (policies.problem() != null) throw new IOException("the stored policy cannot be read; set it first");
        installed = false;
        closureFile.save(wanted);
        try {
            write(policies.current().policy(), wanted);
        } catch (IOException e) {
            closureFile.save(closure);
            throw e;
        }
        closure = wanted;
        ReadBack reading = readBack();
        KnobState seen = start;
        if ((seen == null || !seen.state().equals(KnobState.OVERRIDDEN)) && condor.startdIsDown()) return false;
        if (seen != null && !seen.state().equals(KnobState.IN_FORCE))
            throw new IOException(
                    "the node may still take jobs, and the agent keeps trying to close it: " + seen.describe());
        try {
            if (wanted == null) reading.awaitSlots(false);
            return true;
        } catch (IOException e) {
            dueMillis = 0;
            throw new IOException(
                    "the node may still be closed, and the agent keeps trying to reopen it: " + Causes.of(e), e);
        }
    }

    /** A daemon that is told to read a broken configuration exits, so the old file is restored if the new one fails a check. */
    private void write(Policy policy, @Nullable Closure closing) throws IOException {
        boolean closed = closing != null;
        String before = control.knobFile();
        overcommit.found(before);
        OvercommitConfig gate = overcommit.plan(policy, before);
        String text = KnobFile.render(
                policy.knobs(),
                (gate == null ? "" : gate.render(condor.policyKnobs())) + NoticeConfig.lines(host, closing, notices),
                closed ? condor.policyKnobs() : null);
        if (!installed && !text.isEmpty()) control.install();
        installed = true;
        if (text.equals(before)) return;
        // Check before writing, since a hold may make the startd read the file at any moment.
        boolean startDiffers = !KnobFile.closing(before).equals(KnobFile.closing(text));
        if (closed && startDiffers) checkClosing();
        boolean adsDiffer = startDiffers
                || differs(before, text, "STARTD_HEALTH_EXPRS")
                || !NoticeConfig.in(before).equals(notices);
        if (adsDiffer) noteUnread(true);
        control.setKnobFile(text);
        try {
            CondorConfig config = condor.config();
            String fault =
                    differs(before, text, Knob.MEMORY.name()) || differs(before, text, Knob.RESERVED_MEMORY.name())
                            ? fault(config)
                            : null;
            if (fault != null) throw new IOException(fault);
            if (config.runs("STARTD")
                    && (adsDiffer
                            || gate != null
                            || OvercommitConfig.in(before) != null
                            || differs(before, text, Knob.PUBLISH_HEALTH.condorName())))
                reconfigsOwed.add(Knob.Reader.STARTD);
            if (config.runs("SCHEDD")
                    && Arrays.stream(Knob.values())
                            .anyMatch(knob ->
                                    knob.reader() == Knob.Reader.SCHEDD && differs(before, text, knob.condorName())))
                reconfigsOwed.add(Knob.Reader.SCHEDD);
        } catch (IOException e) {
            control.setKnobFile(before);
            throw e;
        }
        overcommit.found(text);
        changed.run();
    }

    private void noteUnread(boolean now) {
        if (now == unread) return;
        try {
            unreadFile.save(now ? true : null);
            unread = now;
        } catch (IOException e) {
            // Go on anyway: the node must still be able to tell the pool that its disk is full.
        }
    }

    private static boolean differs(String before, String after, String name) {
        Predicate<String> sets = line -> line.startsWith(name + " = ");
        return !before.lines()
                .filter(sets)
                .toList()
                .equals(after.lines().filter(sets).toList());
    }

    /** Throws if closing would disturb running jobs. Returns why new jobs could still start, or null. Safe for any thread. */
    public @Nullable String checkClosing() throws IOException {
        PolicyKnobs closed = condor.policyKnobsWith(KnobFile.render(Map.of(), "", condor.policyKnobs()));
        String rule = KnobFile.evictsWhenClosed(closed);
        if (rule != null)
            throw new IOException(
                    "this site's " + rule + " depends on START, so closing the node would disturb its running jobs");
        String open = KnobFile.leftOpen(closed);
        return open == null ? null : open + " is set at " + closed.setting(open).origin() + ", after Slotwarden's file";
    }

    private ReadBack readBack() {
        Map<Knob.Reader, String> failures = new EnumMap<>(Knob.Reader.class);
        for (Knob.Reader daemon : List.copyOf(reconfigsOwed)) {
            try {
                // Somebody else may have broken the configuration since our own check.
                condor.config();
                control.reconfig(daemon);
                reconfigsOwed.remove(daemon);
            } catch (IOException e) {
                failures.put(daemon, Causes.of(e));
            }
        }
        if (!reconfigsOwed.contains(Knob.Reader.STARTD)) noteUnread(false);
        ReadBack reading = new ReadBack(condor, failures, reconfigsOwed::add);
        states = reading.knobs(policies.current().policy().knobs(), ads.get());
        start = closure == null ? null : reading.closure();
        boolean settled = problem == null && reconfigsOwed.isEmpty();
        dueMillis = clock.steadyMillis() + (settled ? CHECK_MILLIS : backoffMillis);
        backoffMillis = settled ? 0 : Math.min(CHECK_MILLIS, 2 * backoffMillis + RETRY_MILLIS);
        return reading;
    }

    /** Safe for any thread, as are the methods below. */
    @Override
    public @Nullable Closure closure() {
        return closure;
    }

    @Override
    public List<Notice> notices() {
        return notices;
    }

    @Override
    public String host() {
        return host;
    }

    @Override
    public List<KnobState> states() {
        return states.stream().map(this::checkSupport).toList();
    }

    private KnobState checkSupport(KnobState knob) {
        StartdAds known = ads.get();
        String obstacle = known == null || known.version() == null ? null : PeakCron.obstacle(known.version());
        return obstacle != null && knob.name().equals(Knob.PUBLISH_PEAKS.name()) && Boolean.parseBoolean(knob.value())
                ? new KnobState(knob.name(), knob.value(), KnobState.UNSUPPORTED, obstacle)
                : knob;
    }

    /** Why the knob file does not match the policy, or null. */
    public @Nullable String problem() {
        return problem;
    }

    public List<Finding> findings() {
        List<Finding> findings =
                new ArrayList<>(overcommit.findings(policies.current().policy()));
        if (problem != null)
            findings.add(FindingKind.AGENT_KNOBS_FAILED.of(
                    "The policy's HTCondor settings are not in place: " + problem + ".",
                    "Mend that, or change the policy. The agent keeps trying."));
        String overridden = Stream.concat(states.stream(), Stream.ofNullable(start))
                .filter(knob -> knob.state().equals(KnobState.OVERRIDDEN))
                .map(KnobState::describe)
                .collect(joining(" "));
        if (problem == null && !overridden.isEmpty())
            findings.add(FindingKind.CONFIG_KNOB_OVERRIDDEN.of(
                    overridden, "Take that setting out, or have HTCondor read " + DropIn.NAME + " after it."));
        Closure closed = closure;
        if (closed != null) findings.add(ClosedFinding.of(closed, clock.epochMillis()));
        return findings;
    }
}
