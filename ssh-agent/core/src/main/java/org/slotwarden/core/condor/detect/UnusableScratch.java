package org.slotwarden.core.condor.detect;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.sample.DiskSpace;
import org.slotwarden.core.sample.Job;
import org.slotwarden.core.sample.Scratch;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.text.Sizes;

/** Finds a scratch directory that is read-only, full or out of inodes, so that new jobs would fail in it. */
public final class UnusableScratch {
    private static final long LEAST_FREE_INODES = 1000;

    private UnusableScratch() {}

    public static List<Finding> detect(NodeView view) {
        return view.survey().scratch().stream()
                .map(scratch -> judge(view, scratch))
                .filter(Objects::nonNull)
                .toList();
    }

    private static @Nullable Finding judge(NodeView view, Scratch scratch) {
        if (scratch.readOnly())
            return finding(
                    scratch,
                    "read-only",
                    ".",
                    "Look in the kernel log: a file system turns read-only after an error. Repair it, and mount it again.",
                    null);
        DiskSpace space = scratch.space();
        if (space == null) return null;
        if (space.freeBytes() < Math.min(GIB, space.totalBytes() / 50)) {
            Map.Entry<Job, Long> job = filler(view, StartdAds.Sandbox::bytes, space.totalBytes());
            return finding(
                    scratch,
                    "full",
                    ": " + Sizes.mib(space.freeBytes()) + " of " + Sizes.mib(space.totalBytes()) + " is free."
                            + (job == null
                                    ? ""
                                    : says(job.getKey()) + "written " + Sizes.mib(job.getValue()) + " there."),
                    remedy(job, "du -x"),
                    job);
        }
        if (space.freeInodes() >= Math.min(LEAST_FREE_INODES, space.totalInodes() / 50)) return null;
        Map.Entry<Job, Long> job = filler(view, StartdAds.Sandbox::files, space.totalInodes());
        return finding(
                scratch,
                "out of inodes",
                ": " + Sizes.count(space.freeInodes()) + " of " + Sizes.count(space.totalInodes()) + " are free."
                        + (job == null ? "" : says(job.getKey()) + Sizes.count(job.getValue()) + " files there."),
                remedy(job, "du -x --inodes"),
                job);
    }

    /** A job that uses at least half of the disk, or null. Null with several disks: the ads do not say which disk a job is on. */
    private static Map.@Nullable Entry<Job, Long> filler(
            NodeView view, ToLongFunction<StartdAds.Sandbox> amount, long total) {
        if (view.ads() == null || view.survey().scratch().size() > 1) return null;
        return view.ads().sandboxes().entrySet().stream()
                .map(sandbox -> Map.entry(sandbox.getKey(), amount.applyAsLong(sandbox.getValue())))
                .filter(job -> job.getValue() >= total / 2 && job.getValue() <= total)
                .filter(job -> view.runs().stream()
                        .anyMatch(run -> run.job() != null
                                && run.job().id().equals(job.getKey().id())))
                .max(Map.Entry.comparingByValue())
                .orElse(null);
    }

    private static String says(Job job) {
        return " HTCondor says that job " + job.id() + " of " + requireNonNullElse(job.owner(), "an unknown owner")
                + " has ";
    }

    private static String remedy(Map.@Nullable Entry<Job, Long> job, String command) {
        return job == null
                ? "Close the node, and find what takes the room with " + command
                        + ". Look for sandboxes that no job uses."
                : "Close the node until that job has gone, or hold the job. Ask its owner whether it needs that much.";
    }

    private static Finding finding(
            Scratch scratch, String state, String details, String remedy, Map.@Nullable Entry<Job, Long> job) {
        return FindingKind.NODE_SCRATCH
                .of(
                        "The scratch directory " + scratch.directory() + " is " + state + details,
                        remedy,
                        new Evidence()
                                .with(Finding.ABOUT, scratch.directory())
                                .with("state", state)
                                .with("mount", scratch.mountPoint())
                                .with(
                                        "filledBy",
                                        job == null ? null : job.getKey().id())
                                .build())
                .offering("Close the node", null);
    }
}
