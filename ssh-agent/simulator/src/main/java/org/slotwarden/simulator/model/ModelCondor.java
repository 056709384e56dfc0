package org.slotwarden.simulator.model;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.slotwarden.protocol.text.Sizes.MIB;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.DropIn;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.condor.KnobFile;
import org.slotwarden.core.condor.KnobSetting;
import org.slotwarden.core.condor.NoticeConfig;
import org.slotwarden.core.condor.PolicyKnobs;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.condor.StartdMemory;
import org.slotwarden.core.condor.ToleranceRules;
import org.slotwarden.core.condor.hold.HoldConfig;
import org.slotwarden.core.enforce.EndRequest;
import org.slotwarden.core.enforce.Input;
import org.slotwarden.core.overcommit.Tolerance;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.pool.PoolState;
import org.slotwarden.core.sample.EndedJob;
import org.slotwarden.core.sample.Job;
import org.slotwarden.daemon.act.JobEnder;
import org.slotwarden.daemon.condor.CondorControl;
import org.slotwarden.daemon.condor.CondorReader;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.protocol.wire.Wire;

/** A simulated startd. Lists its jobs, and ends flagged jobs a few seconds after being told to. */
public final class ModelCondor implements CondorReader, CondorControl, JobEnder {
    private static final long POLICY_POLL_MILLIS = 3000;

    private static final long MAX_VACATE_MILLIS = 600_000;

    /** How the startd behaves. */
    public enum Health {
        WELL,
        /** The startd does not answer. */
        SILENT,
        /** The startd accepts flags but ends no job. */
        IGNORES_FLAGS,
        /** A later configuration file replaces our expressions. */
        OVERRIDDEN
    }

    private final ModelKernel kernel;
    private final Lane lane;
    private volatile Health health = Health.WELL;
    private volatile @Nullable List<EndRequest> flags;
    private volatile CondorConfig running;
    private volatile long advertisedBytes;
    private volatile boolean restarting;
    private volatile ModelCollector collector = new ModelCollector();
    private volatile long updateDelayMillis = POLICY_POLL_MILLIS;
    private final ObjectNode slotAd = Wire.JSON.createObjectNode().put("PartitionableSlot", true);
    private final AtomicInteger requests = new AtomicInteger();

    public ModelCondor(ModelKernel kernel, Scheduler scheduler) {
        this.kernel = kernel;
        lane = scheduler.lane("startd");
        running = config();
        advertisedBytes = startUp();
    }

    /** Joins a pool. Until this is called, the node has a collector of its own. */
    public void join(ModelCollector pool, long delayMillis) {
        collector = pool;
        updateDelayMillis = delayMillis;
        pool.update(collectorAd());
    }

    /** What the running startd tells the collector. */
    public ObjectNode collectorAd() {
        ObjectNode ad = Wire.JSON.createObjectNode();
        for (String name : NoticeConfig.ATTRIBUTES.split(",", -1)) {
            String value = running.text(name.toUpperCase(Locale.ROOT));
            if (!value.isEmpty()) ad.put(name, value.replace("\"", ""));
        }
        return ad.put("Machine", kernel.facts.host());
    }

    @Override
    public PoolState pool() throws IOException {
        return collector.read();
    }

    /** Sets an attribute in the slot's ad, as a site's cron job would. */
    public void setSlotAttribute(String name, JsonNode value) {
        synchronized (kernel) {
            slotAd.set(name, value);
        }
    }

    @Override
    public ObjectNode firstSlotAd() throws IOException {
        requireAnswer();
        synchronized (kernel) {
            return restarting ? slotAd.deepCopy().put("Requirements", false) : slotAd.deepCopy();
        }
    }

    public void setHealth(Health health) {
        this.health = health;
    }

    /** Null while the startd has none of our expressions. */
    public @Nullable List<EndRequest> flags() {
        return flags;
    }

    /** The memory that the running startd offers. */
    public long advertisedBytes() {
        return advertisedBytes;
    }

    /** Whether the startd is not closed, draining or waiting to restart. */
    public boolean takesJobs() {
        return !restarting && !closed() && !slotAd.has("Draining");
    }

    @Override
    public StartdAds ads() throws IOException {
        requireAnswer();
        CondorConfig config = config();
        if (!config.runs("STARTD")) throw new IOException("condor_status: no startd here");
        boolean countsCache = kernel.version.countsCache(requireNonNull(kernel.facts.cgroupVersion()));
        synchronized (kernel) {
            Map<Job, Long> reported = new LinkedHashMap<>();
            kernel.jobs
                    .values()
                    .forEach(job ->
                            reported.put(job.job, countsCache && !job.cacheIgnored ? job.peakBytes : job.usedBytes()));
            return new StartdAds(
                    List.copyOf(reported.keySet()),
                    kernel.version,
                    advertisedBytes,
                    kernel.totalBytes,
                    (long) kernel.facts.cpus(),
                    reported.keySet().stream().map(Job::slotName).collect(toSet()),
                    reported,
                    kernel.jobs.values().stream()
                            .collect(toMap(
                                    job -> job.job,
                                    job -> new StartdAds.Sandbox(job.sandboxBytes, 0),
                                    (first, second) -> first)),
                    config.text("NUM_SLOTS").isEmpty());
        }
    }

    @Override
    public List<EndedJob> endedJobs(long sinceMillis) {
        synchronized (kernel) {
            return kernel.ended.stream()
                    .filter(job -> job.endMillis() + 1000 >= sinceMillis)
                    .toList();
        }
    }

    /** What the history keeps of a job that ends now, in whole seconds. */
    static EndedJob ended(ModelJob job, long nowMillis) {
        return new EndedJob(
                job.job,
                nowMillis / 1000 * 1000,
                job.pid(),
                job.workload.program(),
                job.oomKills > 0,
                "completed".equals(job.fate) && job.exitStatus == 0,
                "completed".equals(job.fate) && job.exitStatus != 0 ? "with exit status " + job.exitStatus : null);
    }

    @Override
    public List<List<@Nullable Long>> evaluate(List<ObjectNode> ads, List<String> expressions) {
        return ads.stream()
                .map(ad -> expressions.stream()
                        .<@Nullable Long>map(text -> kernel.config().evaluate(text, ad))
                        .toList())
                .toList();
    }

    /** Gives a job an expression, such as its PeriodicRemove. */
    public void setExpression(ModelJob job, String attribute, String expression) {
        synchronized (kernel) {
            job.ad.put(attribute, "/Expr(" + expression + ")/");
        }
    }

    @Override
    public List<ObjectNode> jobAds(Collection<String> attributes) throws IOException {
        requireAnswer();
        synchronized (kernel) {
            return kernel.jobs.values().stream()
                    .map(job -> job.ad.deepCopy().retain(attributes).put("GlobalJobId", job.job.globalId()))
                    .toList();
        }
    }

    @Override
    public CondorConfig config() {
        return kernel.config().read();
    }

    @Override
    public Map<String, KnobSetting> settings(Knob.Reader daemon, boolean fromDaemon, List<String> names) {
        CondorConfig config = fromDaemon ? running : config();
        Map<String, KnobSetting> settings = new HashMap<>();
        names.stream()
                .filter(config.values()::containsKey)
                .forEach(name -> settings.put(
                        name, new KnobSetting(config.text(name), kernel.config().origin(name))));
        return settings;
    }

    @Override
    public PolicyKnobs policyKnobs() {
        return policyKnobsWith("");
    }

    @Override
    public PolicyKnobs policyKnobsWith(String lines) {
        SortedMap<String, KnobSetting> settings = new TreeMap<>();
        // The model expands no macros, so replace each SLOTWARDEN_ macro with our marker.
        kernel.config()
                .readWith(lines.replaceAll("\\$\\(SLOTWARDEN_\\w+\\)", HoldConfig.marker(List.of())))
                .values()
                .forEach((name, value) -> settings.put(
                        name, new KnobSetting(value, kernel.config().origin(name))));
        return new PolicyKnobs(settings);
    }

    @Override
    public Map<String, Boolean> slotsMatchClosure(boolean closed) throws IOException {
        requireAnswer();
        return Map.of("slot1", closed() == closed);
    }

    @Override
    public boolean startdIsDown() {
        return false;
    }

    private boolean closed() {
        return running.text(KnobFile.START).contains(KnobFile.CLOSED_MARKER);
    }

    /** Gives a job rules of its own that test for this hold code. */
    public void setAwaitedCode(ModelJob job, HoldCode code) {
        job.awaitedCode = code;
    }

    /** How many times the startd has been told to read our expressions. */
    public int requests() {
        return requests.get();
    }

    @Override
    public Map<String, HoldCode> awaitedCodes(Collection<String> globalJobIds) throws IOException {
        requireAnswer();
        synchronized (kernel) {
            return kernel.jobs.values().stream()
                    .filter(job -> globalJobIds.contains(job.job.globalId()))
                    .collect(toMap(job -> job.job.globalId(), job -> job.awaitedCode, (first, second) -> first));
        }
    }

    @Override
    public void install() {}

    @Override
    public String knobFile() {
        return kernel.config().ours;
    }

    @Override
    public void setKnobFile(String text) {
        kernel.config().ours = text;
    }

    @Override
    public void reconfig(Knob.Reader daemon) throws IOException {
        requireAnswer();
        running = config();
        lane.after(updateDelayMillis, () -> collector.update(collectorAd()));
    }

    @Override
    public void restartStartdPeacefully() {
        restarting = kernel.jobCount() > 0;
        if (restarting) lane.after(POLICY_POLL_MILLIS, this::restartStartdPeacefully);
        else advertisedBytes = startUp();
    }

    private long startUp() {
        return requireNonNull(StartdMemory.advertisedMiB(kernel.config().read(), kernel.totalBytes)) * MIB;
    }

    @Override
    public boolean runsNoJobs() {
        return config().runsNoJobs();
    }

    @Override
    public String remedy() {
        return DropIn.REMEDY;
    }

    @Override
    public void request(List<EndRequest> wanted) throws IOException {
        verify();
        flags = wanted;
        int request = requests.incrementAndGet();
        lane.after(POLICY_POLL_MILLIS, () -> evaluate(request));
    }

    /** Each reconfig starts the startd's timer anew. */
    private void evaluate(int request) {
        List<EndRequest> now = flags;
        if (request != requests.get() || now == null) return;
        if (health != Health.WELL) {
            lane.after(POLICY_POLL_MILLIS, () -> evaluate(request));
            return;
        }
        synchronized (kernel) {
            for (EndRequest flag : now) {
                kernel.jobs.values().stream()
                        .filter(job -> flag.isFor(job.job))
                        .findFirst()
                        .ifPresent(job -> {
                            job.heldWith = flag.code();
                            if (flag.holdReason() != null) kernel.end(job, "held: " + flag.holdReason());
                            else if (flag.hardKill() != null) kernel.end(job, "requeued");
                            else vacate(job);
                        });
            }
        }
    }

    /** A signal that is not caught ends a frozen job too. */
    private void vacate(ModelJob job) {
        if (job.signalledAtMillis >= 0) return;
        job.signalledAtMillis = job.ranMillis;
        if (job.exitMillis == 0) kernel.end(job, "requeued");
        else
            lane.after(MAX_VACATE_MILLIS, () -> {
                synchronized (kernel) {
                    if (job.fate == null) kernel.end(job, "requeued");
                }
            });
    }

    @Override
    public Input.JobsRead jobs() throws IOException {
        requireAnswer();
        Map<String, Tolerance> tolerances = new HashMap<>();
        Set<String> vacating = new HashSet<>();
        synchronized (kernel) {
            for (ModelJob job : kernel.jobs.values()) {
                String id = requireNonNull(job.job.globalId());
                tolerances.put(id, ToleranceRules.of(job.ad));
                if (job.signalledAtMillis >= 0) vacating.add(id);
            }
        }
        return new Input.JobsRead(tolerances, vacating);
    }

    @Override
    public void verify() throws IOException {
        requireAnswer();
        if (!config().runs("STARTD")) throw new IOException("condor_reconfig: no startd here");
        if (health == Health.OVERRIDDEN) throw new IOException("the configured PREEMPT lacks Slotwarden's expression");
    }

    @Override
    public void withdraw() {
        flags = null;
    }

    private void requireAnswer() throws IOException {
        if (health == Health.SILENT) throw new NoAnswerException(new IOException("condor_status: no answer in 20 s"));
    }

    @Override
    public Map<String, String> jobClasses() {
        synchronized (kernel) {
            return kernel.jobs.values().stream()
                    .collect(toMap(
                            job -> requireNonNull(job.job.globalId()),
                            job -> job.workload.program(),
                            (first, second) -> first));
        }
    }
}
