package org.slotwarden.core.inspect;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.SlotNames;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.containment.Escaped;
import org.slotwarden.core.containment.Estimates;
import org.slotwarden.core.enforce.OverLimit;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.health.KernelErrors;
import org.slotwarden.core.kernel.FileSampleSource;
import org.slotwarden.core.kernel.FileSurveySource;
import org.slotwarden.core.kernel.NodeReader;
import org.slotwarden.core.oom.KernelRecord;
import org.slotwarden.core.oom.OomKill;
import org.slotwarden.core.oom.OomLogParser;
import org.slotwarden.core.oom.OomVerdict;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.reserve.Outside;
import org.slotwarden.core.run.Figures;
import org.slotwarden.core.run.ListingBudget;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.run.RunTracker;
import org.slotwarden.core.run.SlotReports;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.core.sample.NodeSample;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.core.sample.SurveySource;
import org.slotwarden.core.stuck.DriverMessages;
import org.slotwarden.core.stuck.Hangs;
import org.slotwarden.core.stuck.StuckTask;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.RunStates;
import org.slotwarden.protocol.model.ServiceMemory;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.text.Causes;

/** Diagnoses a node at one instant. With no history, conditions are reported without their usual waiting time. */
public final class Inspection {
    public static final String NO_CONTROLLER = "This node has no cgroup memory controller, so jobs' memory is unknown.";

    /** Asks the startd. */
    public interface Startd {
        StartdAds ads() throws IOException;
    }

    /** Asks Docker for the ids and names of the jobs' containers. */
    public interface Docker {
        String containers() throws IOException;
    }

    private Inspection() {}

    public static NodeReport ofCapture(NodeFiles files) {
        Startd startd = () -> {
            String ads = files.read(Capture.SLOT_ADS);
            if (ads == null) throw new IOException("the capture has no answer from the startd");
            try {
                return StartdAds.parse(ads);
            } catch (IOException e) {
                throw new IOException(Capture.SLOT_ADS.substring(1) + " is damaged: " + Causes.of(e), e);
            }
        };
        long atMillis = new FileSampleSource(files, SlotNames.CONDOR).facts().bootMillis()
                + new NodeReader(files).uptimeMillis();
        return of(
                files,
                startd,
                () -> requireNonNullElse(files.read(Capture.CONTAINERS), ""),
                CondorConfig.parse(requireNonNullElse(files.read(Capture.CONFIG), "")),
                requireNonNullElse(files.read(Capture.KERNEL_LOG), "").lines().toList(),
                atMillis,
                new ArrayList<>());
    }

    /** @param kernelLog lines of /dev/kmsg */
    public static NodeReport of(
            NodeFiles files,
            Startd startd,
            Docker docker,
            CondorConfig config,
            List<String> kernelLog,
            long atMillis,
            List<String> notes) {
        FileSampleSource source = new FileSampleSource(files, SlotNames.CONDOR);
        SurveySource surveys = new FileSurveySource(files, source.mounts());
        NodeFacts facts = source.facts();
        RunTracker tracker = new RunTracker(SlotNames.CONDOR);
        NodeSample first = source.sample(true);
        Set<String> containers = source.containers().toAskAbout();
        if (!containers.isEmpty()) {
            try {
                source.containers().listed(docker.containers(), containers);
                first = source.sample(true);
            } catch (IOException e) {
                notes.add("The memory of Docker jobs is unknown: " + Causes.of(e) + ".");
            }
        }
        tracker.update(first);
        Set<String> asked = tracker.ask();
        StartdAds ads = null;
        try {
            if (config.runs("STARTD")) ads = startd.ads();
        } catch (IOException e) {
            notes.add("Jobs and owners are unknown: " + Causes.of(e) + ".");
        }
        NodeSample sample = source.sample(true);
        NodeView view = new NodeView(
                atMillis,
                facts,
                sample,
                tracker.update(sample, ads == null ? List.of() : ads.jobs(), asked),
                ads,
                config,
                surveys.survey(config),
                Policy.DEFAULT);
        List<Run> runs = Run.withEstimates(view.runs(), new Estimates(List.of()).update(view, surveys, 0));

        List<ServiceMemory> services = source.services(sample.slots());
        DriverMessages messages = new DriverMessages();
        List<Finding> findings = kills(kernelLog, messages, runs, facts);
        Finding nodeKill = findings.stream()
                .filter(kill -> kill.is(FindingKind.OOM_NODE))
                .reduce((earlier, later) -> later)
                .orElse(null);
        Map<String, Set<Integer>> astray = Escaped.pidsByRun(view);
        List<SlotReport> slots = new ArrayList<>();
        ListingBudget budget = new ListingBudget(runs.size());
        List<Finding> hangs =
                hangs(source, runs, astray, messages.since(atMillis - facts.bootMillis() - Hangs.MESSAGES_MILLIS));
        for (Run run : runs) {
            boolean stuck = hangs.stream().anyMatch(hang -> run.id().equals(hang.runId()));
            slots.add(slot(source, run, astray.getOrDefault(run.id(), Set.of()), stuck, budget, findings));
        }
        findings.addAll(hangs);
        Long outside = Outside.bytes(sample, runs);
        Diagnosis.Result diagnosis = new Diagnosis(true)
                .of(
                        view.withRuns(runs),
                        surveys,
                        outside == null ? null : Outside.of(atMillis, outside, sample, runs, services),
                        null,
                        nodeKill,
                        0);
        findings.addAll(diagnosis.findings());
        KernelErrors errors = new KernelErrors();
        kernelLog.stream().map(KernelRecord::parse).filter(Objects::nonNull).forEach(errors::accept);
        findings.addAll(errors.findings(view.survey().uptimeMillis(), surveys::mountPoint));
        if (facts.cgroupVersion() == null) notes.add(NO_CONTROLLER);
        return new NodeReport(
                facts.host(),
                atMillis,
                facts.cgroupVersion(),
                facts.kernel(),
                null,
                sample.memory(),
                services,
                slots,
                findings,
                List.copyOf(notes),
                diagnosis.health());
    }

    private static SlotReport slot(
            SampleSource source,
            Run run,
            Set<Integer> astray,
            boolean stuck,
            ListingBudget budget,
            List<Finding> findings) {

        String state = run.status().frozen() ? RunStates.FROZEN : RunStates.RUNNING;
        Long own = run.judgedBytes();
        Long provisioned = run.provisionedBytes();
        if (own != null && provisioned != null && own > provisioned) {
            findings.add(OverLimit.ofProvisioned(run, own, provisioned));
            state = RunStates.OVER_LIMIT;
        }
        return SlotReports.of(
                run, stuck ? RunStates.STUCK : state, null, Figures.of(run, null, null, null), source, astray, budget);
    }

    private static List<Finding> hangs(
            SampleSource source, List<Run> runs, Map<String, Set<Integer>> astray, DriverMessages.Recent messages) {
        List<StuckTask> tasks = new ArrayList<>();
        Set<Integer> jobPids = new HashSet<>();
        for (Run run : runs) {
            SampleSource.Threads threads = source.threads(run.cgroup(), astray.getOrDefault(run.id(), Set.of()), false);
            jobPids.addAll(threads.pids());
            threads.blocked()
                    .forEach(thread -> tasks.add(new StuckTask(run, thread, source.waitSite(thread), null, null)));
        }
        source.blockedBesides(jobPids, false)
                .forEach(thread -> tasks.add(new StuckTask(null, thread, source.waitSite(thread), null, null)));
        return Hangs.of(tasks.stream().filter(Hangs::matters).toList(), messages, Hangs.MAX_OTHER_PROGRAMS);
    }

    private static List<Finding> kills(
            List<String> kernelLog, DriverMessages messages, List<Run> runs, NodeFacts facts) {
        List<Finding> findings = new ArrayList<>();
        OomLogParser parser = new OomLogParser();
        for (String line : kernelLog) {
            KernelRecord record = KernelRecord.parse(line);
            if (record == null) continue;
            messages.accept(record);
            OomKill kill = parser.accept(record);
            if (kill != null) findings.add(OomVerdict.ofPast(kill, runs, facts));
        }
        return findings;
    }
}
