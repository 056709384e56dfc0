package org.slotwarden.protocol.report;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.slotwarden.protocol.model.ClosingReplay;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.model.Replay;
import org.slotwarden.protocol.model.StartdRestart;
import org.slotwarden.protocol.text.Sizes;

/** The wording of policy previews, shared by the window and the agent's and the console's commands. */
public final class PreviewText {
    private static final int MAX_CHANGES = 5;

    private PreviewText() {}

    /** @param place such as "slot1_1 on wn001" */
    public static String job(PolicyPreview.OverLimit job, String place, boolean covered) {
        return "Job " + job.jobId() + " ("
                + requireNonNullElse(job.owner(), "unknown").replaceFirst("@.*", "") + ") in " + place + ": "
                + Sizes.mib(job.usedBytes()) + " of " + Sizes.mib(job.limitBytes()) + ", "
                + (covered ? job.fate() : "is spared");
    }

    public static String verdict(Replay.Verdict job) {
        return "Job " + job.jobId() + " (" + job.owner() + ") reached " + Sizes.mib(job.peakBytes()) + " of "
                + Sizes.mib(job.limitBytes()) + ": " + job.outcome().replace('-', ' ');
    }

    /** Each owner's counts summed over nodes, the owner with the most new holds first. */
    public static List<Replay.Owner> owners(Collection<Replay> replays) {
        Map<String, Replay.Owner> sums = new TreeMap<>();
        replays.forEach(
                replay -> replay.owners().forEach(owner -> sums.merge(owner.owner(), owner, Replay.Owner::plus)));
        return sums.values().stream()
                .sorted(Comparator.comparingInt(Replay.Owner::heldJobs).reversed())
                .toList();
    }

    public static String owner(Replay.Owner owner) {
        return owner.owner() + ": " + Sizes.count((long) owner.heldJobs()) + " newly held, "
                + Sizes.count((long) owner.stillHeldJobs()) + " still held, " + Sizes.count((long) owner.sparedJobs())
                + " spared";
    }

    /** Says how much history the replays are based on. */
    public static String basis(Collection<Replay> replays) {
        if (replays.isEmpty()) return "No node has history to replay.";
        LongSummaryStatistics covered =
                replays.stream().mapToLong(Replay::coveredMillis).summaryStatistics();
        long runs = replays.stream().mapToLong(Replay::runs).sum();
        String least = Sizes.duration(covered.getMin());
        String most = Sizes.duration(covered.getMax());
        return "This rests on " + Sizes.count(runs) + (runs == 1 ? " job" : " jobs") + " in "
                + (least.equals(most) ? most : least + " to " + most)
                + " of history"
                + (replays.size() == 1 ? "" : " on each of " + Sizes.count((long) replays.size()) + " nodes") + "."
                + (replays.stream().anyMatch(Replay::partial)
                        ? " So many were over a limit that only some were replayed."
                        : "")
                + overcommit(replays);
    }

    private static String overcommit(Collection<Replay> replays) {
        List<Replay.Overcommit> estimates = replays.stream()
                .map(Replay::overcommit)
                .filter(Objects::nonNull)
                .toList();
        if (estimates.isEmpty()) return "";
        long jobs = Math.round(
                estimates.stream().mapToDouble(Replay.Overcommit::jobs).sum());
        long extra = Math.round(
                estimates.stream().mapToDouble(Replay.Overcommit::extraJobs).sum());
        long requeues =
                estimates.stream().mapToLong(Replay.Overcommit::requeues).sum();
        return " With safe overcommit, about " + Sizes.count(jobs + extra) + " jobs would have run at once in place of "
                + Sizes.count(jobs) + ", and about " + Sizes.count(requeues)
                + " would have been requeued. That assumes that jobs like these were waiting.";
    }

    /** Such as "would have closed 3 times, for 2 h in all, in the last 6 d". */
    public static String closing(ClosingReplay replay) {
        return (replay.times() == 0
                        ? "would not have closed"
                        : "would have closed " + (replay.times() == 1 ? "once" : replay.times() + " times") + ", for "
                                + Sizes.duration(replay.closedMillis()) + " in all,")
                + " in the last " + Sizes.duration(replay.coveredMillis())
                + (replay.now() ? ", and would be closed now" : "");
    }

    public static String restart(Collection<StartdRestart> restarts) {
        long jobs = restarts.stream().mapToLong(StartdRestart::runningJobs).sum();
        return "A peaceful restart evicts nobody. "
                + (jobs == 0
                        ? "No job is running now, so it would be quick."
                        : "But a node takes no new job, and holds none, until its last has ended, which can idle it for days. Running now: "
                                + Sizes.count(jobs) + ", the oldest for "
                                + Sizes.duration(restarts.stream()
                                        .mapToLong(StartdRestart::oldestJobMillis)
                                        .max()
                                        .orElse(0))
                                + ".")
                + stuck(restarts.stream()
                        .mapToLong(restart -> requireNonNullElse(restart.stuckJobs(), 0))
                        .sum());
    }

    /** A warning about stuck jobs, or "" if there are none. */
    public static String stuck(long jobs) {
        return jobs == 0
                ? ""
                : " " + (jobs == 1 ? "1 job is" : jobs + " jobs are")
                        + " stuck in the kernel. A node with such a job drains until the hang is over, which may be never.";
    }

    /** How the restarts would change the memory offered to jobs, the commonest change first. Empty if unknown on every node. */
    public static String offer(Collection<StartdRestart> restarts) {
        Map<String, Long> nodesByChange = restarts.stream()
                .filter(restart -> restart.offeredBytes() != null && restart.nextBytes() != null)
                .collect(groupingBy(
                        restart -> change(requireNonNull(restart.offeredBytes()), requireNonNull(restart.nextBytes())),
                        TreeMap::new,
                        Collectors.counting()));
        if (nodesByChange.isEmpty()) return "";
        return nodesByChange.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(MAX_CHANGES)
                .map(change -> change.getKey()
                        + (restarts.size() == 1
                                ? ""
                                : change.getValue() == 1
                                        ? " on 1 node"
                                        : " on each of " + Sizes.count(change.getValue()) + " nodes"))
                .collect(joining(
                        "; ",
                        "Memory for jobs: ",
                        nodesByChange.size() > MAX_CHANGES ? "; and other amounts on the rest. " : ". "));
    }

    /** Such as "30,720 → 8,960 MiB". */
    public static String change(long beforeBytes, long afterBytes) {
        return Sizes.count(Sizes.wholeMiB(beforeBytes)) + " → " + Sizes.mib(afterBytes);
    }
}
