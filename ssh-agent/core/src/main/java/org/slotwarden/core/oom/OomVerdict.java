package org.slotwarden.core.oom;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.SlotNames;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Sizes;

/** Says whose fault an OOM kill was, and no more than the evidence shows. */
public final class OomVerdict {
    private OomVerdict() {}

    /** @param run the victim's run, if that is certain */
    public static Finding of(OomKill kill, @Nullable Run run, int cgroupVersion, long killedMillis) {
        String slotPath = kill.victimCgroup() == null ? null : SlotNames.slotPath(kill.victimCgroup(), cgroupVersion);
        String slot = run != null ? run.slot() : slotPath == null ? null : SlotNames.guess(slotPath);
        String victim = "Process " + kill.pid() + " (" + kill.process() + ")"
                + (run != null && run.job() != null ? " of job " + run.job().id() : slot != null ? " in " + slot : "");
        Verdict verdict = judge(kill, run, slotPath, victim);
        Map<String, Object> evidence = new Evidence()
                .with("killedMillis", killedMillis)
                .with("pid", kill.pid())
                .with("process", kill.process())
                .with("processBytes", kill.victimBytes())
                .with("kernelLimitBytes", kill.limitBytes())
                .with("privateBytes", kill.filled().get("anon"))
                .with("sharedBytes", kill.filled().get("shmem"))
                .with("dirtyBytes", kill.filled().get("file_dirty"))
                .with("kernelBytes", kill.filled().get("kernel"))
                .with("victimCgroup", kill.victimCgroup())
                .with("limitingCgroup", kill.limitingCgroup())
                .with("source", "kernel log")
                .build();
        return run != null
                ? run.finding(verdict.kind(), verdict.severity(), verdict.summary(), verdict.remedy(), evidence)
                : new Finding(
                        verdict.kind(),
                        verdict.severity(),
                        slot,
                        null,
                        null,
                        null,
                        verdict.summary(),
                        verdict.remedy(),
                        evidence);
    }

    private record Verdict(
            String kind,
            Severity severity,
            String summary,
            @Nullable String remedy) {}

    private static Verdict judge(OomKill kill, @Nullable Run run, @Nullable String slotPath, String victim) {
        String limit = kill.limitBytes() == null ? "memory limit" : "limit of " + Sizes.mib(kill.limitBytes());
        String limiting = kill.limitingCgroup();
        if (kill.scope() == OomKill.Scope.NODE) return nodeWide(kill, run, slotPath != null || run != null, victim);
        if (kill.scope() == OomKill.Scope.OTHER || limiting == null) {
            return new Verdict(
                    "oom.unknown",
                    Severity.WARNING,
                    victim + " was killed for memory. "
                            + (kill.scope() == OomKill.Scope.OTHER
                                    ? "The kernel names neither a cgroup's limit nor the whole node as the cause."
                                    : "A cgroup reached its limit, but the kernel logged too fast to say which."),
                    null);
        }
        if (slotPath == null) {
            return new Verdict(
                    "oom.service",
                    Severity.ADVICE,
                    victim + " was killed when " + limiting + " reached its " + limit + ". It was in no slot's cgroup.",
                    null);
        }
        if (limiting.equals(slotPath) && Objects.equals(kill.limitBytes(), 0L)) {
            return new Verdict(
                    "oom.job-limit",
                    Severity.WARNING,
                    victim + " was killed on purpose: its slot's limit was set to zero." + filledBy(kill),
                    null);
        }
        if (limiting.equals(slotPath))
            return slotLimit(
                    kill, run, victim + " was killed when its slot reached the " + limit + "." + filledBy(kill));
        if (limiting.startsWith(slotPath + "/")) {
            return new Verdict(
                    "oom.nested",
                    Severity.ADVICE,
                    victim + " was killed at the " + limit + " that the job itself set on "
                            + limiting.substring(slotPath.length() + 1) + ". The slot's limit was not the cause.",
                    null);
        }
        return new Verdict(
                "oom.parent-limit",
                Severity.CRITICAL,
                victim + " was killed when " + limiting + ", which holds all the jobs, reached its " + limit
                        + ". The slot's own limit was not the cause." + jobUse(kill, run),
                "Raise the limit on " + limiting + ", or let HTCondor hand out less memory than it allows.");
    }

    /** A job that had no kernel limit may itself be why the node ran out. */
    private static Verdict nodeWide(OomKill kill, @Nullable Run run, boolean inSlot, String victim) {
        String summary = victim + " was killed because the node ran out of memory.";
        Long provisioned = run == null ? null : run.provisionedBytes();
        Long own = run == null ? null : run.ownBytes(run.memory(), false);
        long used = Math.max(requireNonNullElse(kill.victimBytes(), 0L), requireNonNullElse(own, 0L));
        if (provisioned != null && used > provisioned) {
            return new Verdict(
                    "oom.node",
                    Severity.CRITICAL,
                    summary + " The job was using " + Sizes.mib(used) + ", more than the " + Sizes.mib(provisioned)
                            + " that it was given.",
                    "Slotwarden's soft and hard modes hold such a job before the node runs out.");
        }
        return new Verdict(
                "oom.node",
                Severity.CRITICAL,
                summary
                        + jobUse(kill, run)
                        + (inSlot ? " A limit on its slot was not the cause, whatever HTCondor tells the owner." : ""),
                "See what the node's services hold, and set RESERVED_MEMORY to cover it.");
    }

    /** Reaching the slot's limit is the job's fault only if that limit was fair and its own memory filled it. */
    private static Verdict slotLimit(OomKill kill, @Nullable Run run, String summary) {
        Long provisioned = run == null ? null : run.provisionedBytes();
        Long limit = kill.limitBytes();
        String remedy = provisioned == null
                ? "If that limit is what the job was given, its owner should request more memory."
                : "The owner should request more memory.";
        if (provisioned != null && limit != null && limit < provisioned - MIB) {
            summary += " That limit is below the " + Sizes.mib(provisioned) + " that the job was given.";
            remedy = "Find what set this limit; the job did not exceed its request.";
        } else if (dirty(kill) * 10 > requireNonNullElse(limit, Long.MAX_VALUE)) {
            remedy =
                    "The disk could not keep up with the job's writes. Slotwarden's soft and hard modes leave room for that.";
        }
        return new Verdict("oom.job-limit", Severity.WARNING, summary, remedy);
    }

    private static String filledBy(OomKill kill) {
        Map<String, Long> parts = new LinkedHashMap<>();
        parts.put("private memory", kill.filled().getOrDefault("anon", 0L));
        parts.put("shared memory or tmpfs", kill.filled().getOrDefault("shmem", 0L));
        parts.put("unwritten file data", dirty(kill));
        parts.put("kernel memory", kill.filled().getOrDefault("kernel", 0L));
        long total = parts.values().stream().mapToLong(Long::longValue).sum();
        String text = parts.entrySet().stream()
                .filter(part -> part.getValue() * 20 > total)
                .map(part -> Sizes.mib(part.getValue()) + " of " + part.getKey())
                .collect(joining(" and "));
        return text.isEmpty() ? "" : " It held " + text + ".";
    }

    private static long dirty(OomKill kill) {
        return kill.filled().getOrDefault("file_dirty", 0L) + kill.filled().getOrDefault("file_writeback", 0L);
    }

    private static String jobUse(OomKill kill, @Nullable Run run) {
        Long provisioned = run == null ? null : run.provisionedBytes();
        if (kill.victimBytes() == null) return "";
        return " The process used " + Sizes.mib(kill.victimBytes())
                + (provisioned == null ? "." : "; the job was given " + Sizes.mib(provisioned) + ".");
    }

    /** A kill that only the slot's counters show, from their values before and after it. */
    public static Finding fromCounters(Run run, SlotStatus before) {
        SlotStatus after = run.status();
        String start = "A process of "
                + (run.job() == null
                        ? "the job in " + run.slot()
                        : "job " + run.job().id()) + " was killed for memory";
        Map<String, Object> evidence = new Evidence()
                .with("oomKills", after.oomKills())
                .with("source", "cgroup counters")
                .build();
        if (rose(before.ownLimitOoms(), after.ownLimitOoms())) {
            return run.finding(
                    "oom.job-limit", Severity.WARNING, start + " when its slot reached its limit.", null, evidence);
        }
        if (after.ownLimitOoms() != null && rose(before.subtreeOoms(), after.subtreeOoms())) {
            return run.finding(
                    "oom.nested", Severity.ADVICE, start + " at a limit that the job itself set.", null, evidence);
        }
        return run.finding(
                "oom.unknown",
                Severity.WARNING,
                start + ". The kernel log has no record of it, so the cause is unknown.",
                null,
                evidence);
    }

    /** Kills that only the node's counter shows. */
    public static Finding uncounted(long victims) {
        return new Finding(
                "oom.unknown",
                Severity.WARNING,
                null,
                null,
                null,
                null,
                "The kernel killed for memory, but neither its log nor any slot's counters say what or why.",
                "Run slotwarden-agent doctor to see whether the kernel log is readable.",
                new Evidence()
                        .with("victims", victims)
                        .with("source", "node counter")
                        .build());
    }

    public static boolean rose(@Nullable Long before, @Nullable Long after) {
        return before != null && after != null && after > before;
    }

    /** A kill that was already in the log when we first looked. */
    public static Finding ofPast(OomKill kill, List<Run> runs, NodeFacts facts) {
        int version = requireNonNullElse(facts.cgroupVersion(), 2);
        return of(kill, victimAmong(runs, kill, version), version, facts.bootMillis() + kill.uptimeMillis());
    }

    /**
     * The running job that an old log record is about, or null. The slot may have had many jobs since, so the kill
     * must be younger than the run's starter, and counted in its cgroup where the kernel keeps a count.
     */
    private static @Nullable Run victimAmong(List<Run> runs, OomKill kill, int cgroupVersion) {
        String path = kill.victimCgroup() == null ? null : SlotNames.slotPath(kill.victimCgroup(), cgroupVersion);
        for (Run run : runs) {
            Long counted = run.status().oomKills();
            if (run.cgroup() != null
                    && run.cgroup().path().equals(path)
                    && run.starter() != null
                    && run.starter().startTicks() * 10 <= kill.uptimeMillis()
                    && (counted == null || counted > 0)) {
                return run;
            }
        }
        return null;
    }
}
