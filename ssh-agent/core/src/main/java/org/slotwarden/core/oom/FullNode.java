package org.slotwarden.core.oom;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.reserve.Outside;

/**
 * Why a node ran out of memory, from the kernel's report and from what the agent saw before it.
 *
 * @param cause null unless the agent was watching
 */
record FullNode(MachineReport machine, NodeAtKill.@Nullable Cause cause) {
    /** The agent counts kernel memory as part of the node's services. Only the kernel's report separates the two. */
    static FullNode of(MachineReport machine, NodeAtKill.@Nullable Cause seen) {
        NodeContents.Part largest = machine.contents().largest();
        boolean kernels = largest != null && largest.heldByKernel() && seen != null && !byJobs(seen);
        return new FullNode(
                machine, seen != null && (kernels || oneZone(machine)) ? new NodeAtKill.Cause("kernel", "", "") : seen);
    }

    private static boolean byJobs(NodeAtKill.Cause cause) {
        return cause.name().equals("overrun") || cause.name().equals("overcommit");
    }

    /** Whether a single zone ran out, so that the contents of the other zones are irrelevant. */
    private static boolean oneZone(MachineReport machine) {
        return machine.unusable() != null && machine.unusable().kind() != UnusableMemory.Kind.CMA;
    }

    boolean filledByOtherThanProcesses() {
        NodeContents.Part largest = machine.contents().largest();
        return largest != null && largest != NodeContents.Part.PROCESSES;
    }

    /** Sentences on the node's memory, each with a space before it. */
    String contents() {
        return (machine.unusable() == null ? "" : machine.unusable().sentence())
                + machine.contents().sentence();
    }

    /** Sentences on who held the node's memory, each with a space before it. */
    String holders() {
        boolean named = cause != null
                && !cause.name().equals("unknown")
                && !cause.name().equals("kernel");
        // Omit the "cause unknown" sentence if the kernel's report shows what filled the node.
        String seen = cause != null && (named || machine.contents().largest() == null) ? cause.sentence() : "";
        return named || machine.largest().isEmpty()
                ? seen
                : seen + " The largest processes were " + Outside.describe(machine.largest()) + ".";
    }

    String remedy() {
        Set<String> remedies = new LinkedHashSet<>();
        if (machine.unusable() != null) remedies.add(machine.unusable().kind().remedy);
        if (cause != null && byJobs(cause)) remedies.add(cause.remedy());
        boolean seen = cause != null
                && !cause.name().equals("kernel")
                && (!cause.name().equals("unknown") || machine.contents().largest() == null);
        if (!oneZone(machine))
            remedies.addAll(machine.contents().remedies(cause != null && seen ? cause.remedy() : null));
        return String.join(" ", remedies);
    }
}
