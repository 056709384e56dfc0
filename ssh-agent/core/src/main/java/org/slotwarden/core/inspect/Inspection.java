package org.slotwarden.core.inspect;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.slotwarden.core.condor.Job;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.enforce.OverLimit;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.kernel.FileSampleSource;
import org.slotwarden.core.kernel.NodeReader;
import org.slotwarden.core.oom.KernelRecord;
import org.slotwarden.core.oom.OomKill;
import org.slotwarden.core.oom.OomLogParser;
import org.slotwarden.core.oom.OomVerdict;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.run.RunTracker;
import org.slotwarden.core.run.SlotReports;
import org.slotwarden.core.sample.BlockedThread;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.core.sample.NodeSample;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.stuck.StuckVerdict;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.RunStates;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.text.Causes;

/** Judges one instant of a node. With no past to go by, it reports conditions without their usual waiting time. */
public final class Inspection {
    public static final String NO_CONTROLLER = "This node has no cgroup memory controller, so jobs' memory is unknown.";

    private Inspection() {}

    public static NodeReport ofCapture(NodeFiles files) {
        FileSampleSource source = new FileSampleSource(files);
        List<String> notes = new ArrayList<>();
        Supplier<List<Job>> jobs = () -> {
            try {
                String ads = files.read(Capture.SLOT_ADS);
                if (ads != null) return StartdAds.parse(ads).jobs();
                notes.add("Jobs and owners are unknown: the capture has no answer from the startd.");
            } catch (IOException e) {
                notes.add("Jobs and owners are unknown: " + Capture.SLOT_ADS.substring(1) + " is damaged: "
                        + Causes.of(e));
            }
            return List.of();
        };
        long atMillis = source.facts().bootMillis() + new NodeReader(files).uptimeMillis();
        return of(
                source,
                jobs,
                requireNonNullElse(files.read(Capture.KERNEL_LOG), "").lines().toList(),
                atMillis,
                notes);
    }

    /**
     * @param startd asks the startd; it may add to {@code notes}
     * @param kernelLog lines of /dev/kmsg
     */
    public static NodeReport of(
            SampleSource source,
            Supplier<List<Job>> startd,
            List<String> kernelLog,
            long atMillis,
            List<String> notes) {
        NodeFacts facts = source.facts();
        RunTracker tracker = new RunTracker();
        tracker.update(source.sample(true));
        Set<String> asked = tracker.ask();
        List<Job> jobs = startd.get();
        NodeSample sample = source.sample(true);
        List<Run> runs = tracker.update(sample, jobs, asked);

        List<Finding> findings = new ArrayList<>(kills(kernelLog, runs, facts));
        List<SlotReport> slots = new ArrayList<>();
        for (Run run : runs) slots.add(slot(source, run, findings));
        if (facts.cgroupVersion() == null) notes.add(NO_CONTROLLER);
        return new NodeReport(
                facts.host(),
                atMillis,
                facts.cgroupVersion(),
                facts.kernel(),
                null,
                sample.memory(),
                source.services(sample.slots()),
                slots,
                findings,
                List.copyOf(notes));
    }

    private static SlotReport slot(SampleSource source, Run run, List<Finding> findings) {
        SlotCgroup cgroup = run.cgroup();
        if (cgroup == null) return SlotReports.of(run, RunStates.RUNNING, null, List.of());
        String state = run.status().frozen() ? RunStates.FROZEN : RunStates.RUNNING;
        Long own = run.ownBytes(run.memory(), true);
        Long provisioned = run.provisionedBytes();
        if (own != null && provisioned != null && own > provisioned) {
            findings.add(OverLimit.ofProvisioned(run, own, provisioned));
            state = RunStates.OVER_LIMIT;
        }
        List<BlockedThread> blocked = source.threads(cgroup).blocked();
        if (!blocked.isEmpty()) {
            findings.add(StuckVerdict.of(run, blocked.get(0), source.stack(blocked.get(0)), blocked.size(), null));
            state = RunStates.STUCK;
        }
        return SlotReports.of(run, state, null, source.processes(cgroup));
    }

    private static List<Finding> kills(List<String> kernelLog, List<Run> runs, NodeFacts facts) {
        List<Finding> findings = new ArrayList<>();
        OomLogParser parser = new OomLogParser();
        for (String line : kernelLog) {
            KernelRecord record = KernelRecord.parse(line);
            OomKill kill = record == null ? null : parser.accept(record);
            if (kill != null) findings.add(OomVerdict.ofPast(kill, runs, facts));
        }
        return findings;
    }
}
