package org.slotwarden.core.enforce;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import org.jspecify.annotations.Nullable;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.text.Sizes;

/** What a job's owner reads in {@code condor_q -hold}. */
public final class HoldReasons {
    private HoldReasons() {}

    /** Suggests no new memory request: a job stopped at its limit shows only that it needs more, not how much. */
    public static String overLimit(
            LimitCheck check, SlotMemory memory, @Nullable Double bytesPerSecond, boolean nodeShort) {
        boolean swapped = check.terms().countsSwap() && requireNonNullElse(memory.swapBytes(), 0L) >= MIB;
        return "Used " + usedText(check) + " of its own memory" + (swapped ? " and swap" : "")
                + (memory.lockedBytes() >= MIB
                        ? ", with " + Sizes.mib(memory.lockedBytes()) + " of files that it locked in memory"
                        : "")
                + kernelPart(memory) + " (page cache not counted); the limit is "
                + Sizes.mib(check.terms().limitBytes()) + (nodeShort ? ", and the node ran short of memory" : "")
                + ". It was stopped there, so it may need more than that."
                + (bytesPerSecond == null || bytesPerSecond * 3600 < MIB
                        ? ""
                        : " It was still growing, by about " + rate(bytesPerSecond) + ".");
    }

    /** A clause to insert in a sentence; empty if the kernel holds no more memory for the job than is usual. */
    static String kernelPart(SlotMemory memory) {
        return memory.extraKernelBytes() < MIB
                ? ""
                : ", with " + Sizes.mib(memory.extraKernelBytes()) + " that the kernel or a driver holds for it";
    }

    private static String rate(double bytesPerSecond) {
        if (bytesPerSecond >= 2 * MIB) return Sizes.mib((long) bytesPerSecond) + " a second";
        return bytesPerSecond * 60 >= 2 * MIB
                ? Sizes.mib((long) (bytesPerSecond * 60)) + " a minute"
                : Sizes.mib((long) (bytesPerSecond * 3600)) + " an hour";
    }

    /** For the audit record. */
    static String begun(Run run, SavedRun.Ending ending) {
        String reason = ending.request().holdReason();
        String what = (reason == null ? "Requeueing " : "Holding ") + run.name();
        if (ending.actor() != null)
            return what + " at the request of " + ending.actor().describe() + ".";
        if (reason != null) return what + (ending.byProcesses() ? ", measured by its processes. " : ". ") + reason;
        return what
                + (ending.cause() == Decision.Cause.OVERCOMMIT
                        ? " because safe overcommit has left the node short of memory, and parking cannot help."
                        : " because the node ran short of memory.")
                + " The job is not at fault. Of those that can start again, it has the least work to lose.";
    }

    static String requeued(Decision.Cause cause) {
        return "The execute node "
                + (cause == Decision.Cause.OVERCOMMIT ? "had taken more jobs than their requests add up to, and " : "")
                + "ran short of memory. This job was not at fault, and will start again by itself.";
    }

    public static String wouldHold(Run run, LimitCheck check) {
        return "Hard mode would have held " + run.name() + " at " + usedText(check) + "; its limit is "
                + Sizes.mib(check.terms().limitBytes()) + ".";
    }

    /** Rounded so that a job that is only just over does not seem to be at its limit. */
    public static String usedText(LimitCheck check) {
        return Sizes.mib(
                check.over() ? Math.max(check.judgedBytes(), check.terms().limitBytes() + MIB) : check.judgedBytes());
    }

    static String byOperator(boolean holds, Actor actor, @Nullable String reason) {
        return (holds ? "Held by " : "Requeued by ") + requireNonNullElse(actor.claimed(), actor.peer())
                + ", an operator of the execute node"
                + (reason == null || reason.isBlank() ? "." : ": " + reason.strip());
    }
}
