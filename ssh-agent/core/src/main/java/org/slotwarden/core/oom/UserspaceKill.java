package org.slotwarden.core.oom;

import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.SlotNames;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.DockerCgroups;
import org.slotwarden.core.sample.Job;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Sizes;

/**
 * A kill by a userspace OOM killer, such as systemd-oomd. HTCondor treats the kill as an ordinary end of the job.
 *
 * @param cgroup the cgroup whose processes were all killed; null if a single process was killed
 * @param reason the killer's stated reason, as a clause
 */
public record UserspaceKill(
        String killer,
        @Nullable String cgroup,
        @Nullable Integer pid,
        @Nullable String process,
        @Nullable Long bytes,
        String reason) {
    /** The cgroup of the slot that was hit, or null. */
    public @Nullable String slotPath() {
        return cgroup == null ? null : SlotNames.CONDOR.slotPath(cgroup, 2);
    }

    /** @param run the victim's run; null if uncertain */
    public Finding verdict(@Nullable Run run, @Nullable Long killedMillis) {
        String slotPath = slotPath();
        String slot = run != null ? run.slot() : slotPath == null ? null : SlotNames.CONDOR.guess(slotPath);
        Job job = run == null ? null : run.job();
        String whose = job != null ? " of job " + job.id() : slot != null ? " in " + slot : "";
        boolean mayHoldJobs =
                cgroup != null && (cgroup.contains("condor") || DockerCgroups.containerPath(cgroup) != null);
        Long provisioned = run == null ? null : run.provisionedBytes();
        Long used = run == null ? null : run.shownMemory().usedBytes();
        String use = used == null || provisioned == null
                ? ""
                : " last seen using " + Sizes.mib(used) + " of the " + Sizes.mib(provisioned) + " that it was given.";
        String summary = killer + " killed "
                + (cgroup == null
                        ? "process " + pid + " (" + process + ")" + whose
                        : slot != null ? "processes" + whose : "every process in " + cgroup)
                + ", because " + reason + "."
                + (use.isEmpty() ? "" : " The job was" + use)
                + (slot != null
                        ? " This was not the kernel's OOM killer, so HTCondor takes it for an ordinary end, and may report the job as Completed."
                        : cgroup == null
                                ? " Whether it belonged to a job is not known."
                                : mayHoldJobs ? " Jobs may have been among them." : "");
        return FindingKind.OOM_USERSPACE
                .of(
                        slot == null && cgroup != null && !mayHoldJobs ? Severity.ADVICE : Severity.WARNING,
                        summary,
                        switch (killer) {
                            case KillerLogParser.SYSTEMD_OOMD ->
                                "Run oomctl to see what it watches. To keep it away from jobs, set ManagedOOMMemoryPressure=auto and ManagedOOMSwap=auto on the slice above them.";
                            case KillerLogParser.EARLYOOM ->
                                "Have HTCondor reserve more memory than earlyoom keeps free (its option -m), or stop earlyoom on execute nodes.";
                            default ->
                                "Take HTCondor's cgroups out of that ruleset in /etc/oomd, or stop oomd on execute nodes.";
                        },
                        new Evidence()
                                .with("killedMillis", killedMillis)
                                .with("killer", killer)
                                .with("pid", pid)
                                .with("process", process)
                                .with(cgroup == null ? "processBytes" : "cgroupBytes", bytes)
                                .with("victimCgroup", cgroup)
                                .with("source", "journal")
                                .build())
                .withOwnerNote(
                        slot == null
                                ? null
                                : (job == null ? "Your job" : "Your job " + job.id()) + " had processes killed by "
                                        + killer
                                        + ", a service that frees memory on the machine, because " + reason + "."
                                        + (use.isEmpty() ? "" : " It was" + use)
                                        + " HTCondor may show it as Completed, but its output may be incomplete. Please check that, and submit it again if need be.")
                .about(
                        slot,
                        run == null ? null : run.id(),
                        job == null ? null : job.id(),
                        job == null ? null : job.owner());
    }
}
