package org.slotwarden.daemon.fix;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.containment.Escaped;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.JobProcesses;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotSample;
import org.slotwarden.core.sample.Task;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.node.NodeAccess;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.daemon.watch.SurveyWatch;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.FixPlan;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Sizes;

/** The fixes that write to cgroups. Each requires an open finding, so none can affect a healthy job. */
public record CgroupFixes(NodeAccess node, SurveyWatch surveys) implements Fixes {
    private static final String STARTER_PID = "starterPid";
    private static final String STARTER_TICKS = "starterTicks";

    /** The starters of the jobs that, according to the journal, were moved back into their cgroups. */
    public static List<Task> adopted(Journal journal) {
        List<Task> starters = new ArrayList<>();
        journal.events(FindingKind.ACTION_ADOPT).map(Event::finding).forEach(finding -> {
            if (finding.evidence().get(STARTER_PID) instanceof Long pid
                    && finding.evidence().get(STARTER_TICKS) instanceof Long ticks)
                starters.add(new Task(pid.intValue(), ticks));
        });
        return starters;
    }

    @Override
    public Map<FindingKind, Preparer> preparers() {
        return Map.of(
                FindingKind.ACTION_RELEASE_OOM_WAIT, onRun(this::releaseOomWait),
                FindingKind.ACTION_LIFT_THROTTLE, onRun(this::liftThrottle),
                FindingKind.ACTION_ADOPT, onRun(this::adopt),
                FindingKind.ACTION_REMOVE_LEFTOVER, (fix, now) -> removeLeftover(fix, open(fix, now), now));
    }

    @Override
    public boolean prompt() {
        return true;
    }

    private interface RunFix {
        Prepared prepare(Run run, SlotCgroup cgroup, Finding finding);
    }

    private static Preparer onRun(RunFix onRun) {
        return (fix, now) -> {
            Finding finding = open(fix, now);
            for (Run run : now.runs())
                if (run.id().equals(fix.target()) && run.cgroup() != null)
                    return onRun.prepare(run, run.cgroup(), finding);
            throw new BadInputException("run " + fix.target() + " has ended, or has no slot cgroup");
        };
    }

    static Finding open(Fix fix, Snapshot now) {
        Finding finding = now.findingFor(fix);
        if (finding == null)
            throw new BadInputException("no open finding calls for " + fix.action() + " on " + fix.target()
                    + "; it may have cleared by itself");
        return finding;
    }

    /** If the job waits at a limit below its provisioned memory, raises the limit first so that the job is not killed. */
    private Prepared releaseOomWait(Run run, SlotCgroup cgroup, Finding finding) {
        Long provisioned = run.provisionedBytes();
        if (provisioned == null && run.starter() != null)
            throw new BadInputException(
                    "the startd has not said what " + run.name() + " was given, so its limit may be unfair");
        KernelLimits limits = node.source().limits(cgroup);
        UnaryOperator<@Nullable Limit> raised =
                limit -> limit != null && provisioned != null && limit.bytes() < provisioned - MIB
                        ? new Limit(provisioned)
                        : null;
        KernelLimits fair =
                new KernelLimits(raised.apply(limits.memory()), null, raised.apply(limits.memoryAndSwap()), null);
        boolean unfair = fair.memory() != null || fair.memoryAndSwap() != null;
        SlotMemory memory = run.memory();
        long charged = requireNonNullElse(memory.chargedBytes(), 0L);
        if (!unfair
                && !reached(limits.memory(), charged)
                && !reached(limits.memoryAndSwap(), charged + requireNonNullElse(memory.swapBytes(), 0L)))
            throw new BadInputException(
                    run.name()
                            + " is not at its slot's limit, so it waits at one on a cgroup above or below; raise the limit of the one whose memory.oom_control says under_oom 1");
        String size = Sizes.brief(provisioned);
        List<String> steps = new ArrayList<>();
        if (unfair)
            steps.add("Raise the kernel limit of " + run.slot() + " to the " + size + " that " + run.name()
                    + " was given.");
        steps.add("Switch the kernel's OOM killer back on for " + run.slot() + ".");
        return new Prepared(
                steps,
                List.of(
                        unfair
                                ? "The job goes on. If it then reaches that limit, the kernel kills it."
                                : run.subject()
                                        + " is at a fair limit, so the kernel will kill it, and HTCondor should hold it."),
                finding,
                (actor, reason) -> {
                    if (unfair) node.actuator().setLimits(cgroup, fair);
                    node.repairer().switchOomKillerOn(cgroup);
                    return (unfair ? "Raised the limit to " + size + " and switched" : "Switched")
                            + " the OOM killer back on for " + run.name() + ".";
                });
    }

    private static boolean reached(@Nullable Limit limit, long bytes) {
        return limit != null && bytes >= limit.bytes() * 0.9;
    }

    private Prepared liftThrottle(Run run, SlotCgroup cgroup, Finding finding) {
        return new Prepared(
                List.of("Write max to the memory.high of " + run.slot() + "."),
                List.of("The job goes on, and can grow up to its other limits."),
                finding,
                (actor, reason) -> {
                    node.repairer().liftThrottle(cgroup);
                    return "Lifted the throttle on " + run.name() + ".";
                });
    }

    private Prepared adopt(Run run, SlotCgroup cgroup, Finding finding) {
        KernelLimits limits = node.source().limits(cgroup);
        long lowest = Stream.of(limits.memory(), limits.memoryAndSwap())
                .filter(Objects::nonNull)
                .mapToLong(Limit::bytes)
                .min()
                .orElse(Long.MAX_VALUE);
        // An empty cgroup with the slot's name may be left from an earlier, smaller job.
        if (lowest < requireNonNullElse(run.provisionedBytes(), Long.MAX_VALUE) - MIB)
            throw new BadInputException(
                    "the cgroup of " + run.slot() + " has a limit of " + Sizes.mib(lowest) + ", and " + run.name()
                            + " was given " + Sizes.brief(run.provisionedBytes()) + ", so the move could kill it");
        NodeView view = requireNonNull(surveys.outcome().view());
        JobProcesses job = Escaped.jobs(view.survey()).stream()
                .filter(one -> view.runOf(one) != null
                        && requireNonNull(view.runOf(one)).id().equals(run.id()))
                .findFirst()
                .orElseThrow(() -> new BadInputException(run.name() + " is no longer outside its cgroup"));
        FixPlan plan = new FixPlan(
                List.of("Move " + job.outside().size() + " of the "
                        + job.tasks().size() + " processes of " + run.name()
                        + ", and any that they start meanwhile, into " + cgroup.path() + "."),
                job.unmeasured()
                        ? List.of(
                                "Memory does not move with a process, so its figures stay approximate. What it takes from now on counts against the slot's kernel limit.")
                        : List.of());
        return new Prepared(
                plan,
                finding,
                job.unmeasured()
                        ? new Evidence()
                                .with(STARTER_PID, job.starter().pid())
                                .with(STARTER_TICKS, job.starter().startTicks())
                                .build()
                        : Map.of(),
                (actor, reason) -> {
                    int moved = node.repairer().adopt(cgroup, job.starter());
                    return "Moved " + (moved == 1 ? "1 process" : moved + " processes") + " of " + run.name()
                            + " back into its cgroup.";
                });
    }

    private Prepared removeLeftover(Fix fix, Finding finding, Snapshot now) {
        SlotCgroup cgroup = now.node().slots().stream()
                .filter(slot -> !slot.populated())
                .map(SlotSample::cgroup)
                .filter(one -> one.fixTarget().equals(fix.target()))
                .findFirst()
                .orElseThrow(() -> new BadInputException("that cgroup has gone, or is in use again"));
        return new Prepared(
                List.of("Remove the empty cgroup " + cgroup.path() + " from every controller."),
                List.of(),
                finding,
                (actor, reason) -> {
                    node.repairer().remove(cgroup);
                    return "Removed the leftover cgroup of " + finding.slot() + ".";
                });
    }
}
