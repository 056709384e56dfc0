package org.slotwarden.core.oom;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Sizes;

/** Explains a kill caused by a full NUMA node, while the machine as a whole may have had free memory. */
final class NumaVerdict {
    private NumaVerdict() {}

    /**
     * @param event such as "Process 7 (job) was killed"
     * @param killedAt the start of a note to the job's owner; null if the victim is not known to be a job's
     */
    static Verdict of(OomKill kill, KillContext context, String event, @Nullable String killedAt) {
        MachineReport machine = kill.machine();
        String nodes = machine.allowedNodes();
        String where = nodes == null
                ? "some of the machine's NUMA nodes"
                : (nodes.matches("\\d+") ? "NUMA node " : "NUMA nodes ") + nodes;
        // The kernel kills the largest process that may use the full nodes, which need not be the confined process.
        boolean own = Objects.equals(machine.allocatorTid(), kill.pid());
        String bound = own
                ? "It"
                : machine.allocator() == null
                        ? "The process that asked for memory"
                        : "The thread that asked for memory, " + machine.allocator() + ",";
        return new Verdict(
                FindingKind.OOM_NUMA,
                Severity.WARNING,
                event + " because " + where + " ran out of memory. " + bound + " was confined there by "
                        + requireNonNullElse(machine.confinedBy(), "a memory policy or a cpuset")
                        + ", and could not use the rest of the machine."
                        + free(" Free at the kill: ", machine.freeBytesByNode())
                        + free(" Free just after it: ", others(machine, context))
                        + " No cgroup's memory limit was the cause.",
                "a cpuset".equals(machine.confinedBy())
                        ? "Widen cpuset.mems of the cgroup that the process was in, or run less on that NUMA node. A larger request is no remedy."
                        : "Find what binds the memory, such as numactl --membind or an MPI launcher, and let it prefer a NUMA node instead. A larger request is no remedy.",
                killedAt == null
                        ? null
                        : killedAt + " because one part of the machine's memory (" + where + ") ran out, and "
                                + (own ? "the process" : "a process on the machine")
                                + " was not allowed to use the rest. It did not reach its memory limit."
                                + " If your job binds its memory, as numactl --membind does, please use --preferred instead.");
    }

    /** Free memory by NUMA node: from the report, or read after the kill for the nodes that the report omits. */
    static Map<String, Long> freeBytes(OomKill kill, KillContext context) {
        Map<Integer, Long> all = others(kill.machine(), context);
        all.putAll(kill.machine().freeBytesByNode());
        Map<String, Long> named = new LinkedHashMap<>();
        all.forEach((node, bytes) -> named.put("numaNode" + node + "FreeBytes", bytes));
        return named;
    }

    private static Map<Integer, Long> others(MachineReport machine, KillContext context) {
        Map<Integer, Long> others = new TreeMap<>(context.freeBytesByNumaNode());
        others.keySet().removeAll(machine.freeBytesByNode().keySet());
        return others;
    }

    private static String free(String when, Map<Integer, Long> bytesByNode) {
        return bytesByNode.isEmpty()
                ? ""
                : bytesByNode.entrySet().stream()
                        .map(node -> Sizes.mib(node.getValue()) + " on NUMA node " + node.getKey())
                        .collect(joining(", ", when, "."));
    }
}
