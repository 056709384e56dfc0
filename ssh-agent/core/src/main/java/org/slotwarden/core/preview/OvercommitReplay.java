package org.slotwarden.core.preview;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slotwarden.core.overcommit.Allowance;
import org.slotwarden.core.overcommit.Demand;
import org.slotwarden.core.overcommit.JobUse;
import org.slotwarden.core.overcommit.Tolerance;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.protocol.model.Frame;
import org.slotwarden.protocol.model.Replay;
import org.slotwarden.protocol.model.RunRecord;

/**
 * Estimates from a node's history what safe overcommit would have done. Assumes that similar jobs were waiting whenever the node
 * was too full for another, and that the extra jobs behave and end as the real jobs did on average.
 */
public final class OvercommitReplay {
    private static final int MAX_RUNS = 20_000;

    /**
     * @param baseBytes what HTCondor hands out without us
     * @param tolerance the tolerance assumed for the extra jobs
     */
    public record Node(long totalBytes, long baseBytes, long swapBytes, long cores, Tolerance tolerance) {}

    private record Request(long bytes, int cores, long startMillis) {}

    private final Policy policy;
    private final Node node;
    private final Map<String, Request> requests = new HashMap<>();
    private Demand demand = Demand.UNKNOWN;
    private Set<String> before = Set.of();
    private double extraJobs;
    private double requeues;
    private double jobMillis;
    private double extraJobMillis;

    public OvercommitReplay(Policy policy, Node node) {
        this.policy = policy;
        this.node = node;
    }

    public void run(RunRecord run) {
        if (run.provisionedBytes() != null && requests.size() < MAX_RUNS)
            requests.put(run.runId(), new Request(run.provisionedBytes(), run.cpus(), run.startMillis()));
    }

    /** @param millis how much time the frame stands for */
    public void frame(Frame frame, long millis) {
        List<JobUse> jobs = new ArrayList<>();
        double cores = 0;
        long residentBytes = 0;
        for (Map.Entry<String, List<Integer>> run : frame.runs().entrySet()) {
            Request request = requests.get(run.getKey());
            List<Integer> mib = run.getValue();
            if (request == null || mib.size() < 5) continue;
            long resident = (Math.max(0, mib.get(0)) + Math.max(0, mib.get(1))) * MIB;
            jobs.add(new JobUse(
                    request.bytes(), Math.max(resident, mib.get(4) * MIB), frame.atMillis() - request.startMillis()));
            residentBytes += resident;
            cores += request.cores();
        }
        demand = demand.next(jobs, millis);
        if (!before.isEmpty())
            extraJobs *= before.stream().filter(frame.runs()::containsKey).count() / (double) before.size();
        before = frame.runs().keySet();
        if (jobs.isEmpty() || frame.availableMiB() == null) return;

        long spare = frame.availableMiB() * MIB - policy.reserveBytes(node.totalBytes());
        double each = 1.0 / jobs.size();
        double eachBytes = Math.max(1, residentBytes * each);
        double fit = Math.max(0, spare) / eachBytes;
        requeues += Math.max(0, extraJobs - fit - node.swapBytes() / eachBytes);
        extraJobs = Math.min(extraJobs, fit);
        double request = demand.claimedBytes() * each;
        if (demand.claimedBytes() + request > node.baseBytes()) {
            Allowance allowance = Allowance.of(
                    new Allowance.Node(
                            node.baseBytes(),
                            residentBytes + spare,
                            node.swapBytes(),
                            Math.round(node.baseBytes() * policy.safeOvercommit()),
                            policy.allowRequeues()),
                    demand,
                    Map.of(node.tolerance(), demand.claimedBytes()));
            long allowed = allowance.bytesFor(node.tolerance());
            // The allowance for parkable jobs counts only the jobs running now, not future jobs, so cap it here.
            if (node.tolerance() != Tolerance.REQUEUE)
                allowed = Math.min(
                        allowed, node.baseBytes() + (node.tolerance() == Tolerance.NONE ? 0 : node.swapBytes()));
            double byCores = (node.cores() - cores) / (cores * each);
            extraJobs = Math.max(extraJobs, Math.floor(Math.min((allowed - demand.claimedBytes()) / request, byCores)));
        }
        jobMillis += jobs.size() * (double) millis;
        extraJobMillis += extraJobs * millis;
    }

    public Replay.Overcommit result(long coveredMillis) {
        double millis = Math.max(1, coveredMillis);
        return new Replay.Overcommit(jobMillis / millis, extraJobMillis / millis, Math.round(requeues));
    }
}
