package org.slotwarden.core.oom;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One report of the OOM killer, however many processes a group kill took. The outcome is always a kill, except in a
 * user-supplied log.
 *
 * @param seq the sequence number of the first victim's log record
 * @param limitingCgroup the cgroup whose limit was reached; null for the node, or when the log does not say
 * @param victimCgroup null when the log does not say
 * @param pid zero if the report is cut off before it names its victim
 * @param victimBytes the victim's private and shared memory
 * @param limitBytes the limit that was reached, which {@code counter} names
 * @param filled memory.stat of the limiting cgroup, as far as the report gave it
 */
public record OomKill(
        long seq,
        long uptimeMillis,
        Scope scope,
        Outcome outcome,
        @Nullable String limitingCgroup,
        @Nullable String victimCgroup,
        int pid,
        String process,
        @Nullable Long victimBytes,
        @Nullable Long limitBytes,
        Counter counter,
        Map<String, Long> filled,
        MachineReport machine) {

    /** How far the log's clock may differ from the node's. NTP corrects only the node's, by up to 500 parts per million. */
    public long driftMillis() {
        return uptimeMillis / 2000;
    }

    /** What ran out. */
    public enum Scope {
        NODE,
        CGROUP,
        /** The NUMA nodes that a cpuset or a memory policy allowed. */
        NUMA,
        /** Nothing need have run out: someone ran the OOM killer with SysRq. */
        MANUAL,
        /** The report does not say. */
        OTHER
    }

    /** How the report ends. */
    public enum Outcome {
        KILLED(""),
        CUT_OFF(" The report lacks its last line, so the log does not show a kill."),
        NO_VICTIM(" Nothing was killed: the kernel found no process that it may kill."),
        NO_VICTIM_PANIC(" Nothing was killed: the kernel found no process that it may kill, and panicked."),
        PANIC(" Nothing was killed: the kernel panicked instead, because vm.panic_on_oom is set.");

        /** Has a leading space, or is empty. */
        final String sentence;

        Outcome(String sentence) {
            this.sentence = sentence;
        }
    }

    /** A v1 cgroup has a limit on each of these counters. A v2 cgroup kills only at MEMORY. */
    public enum Counter {
        MEMORY("limit"),
        MEMORY_AND_SWAP("memory and swap limit"),
        KERNEL_MEMORY("kernel memory limit");

        final String words;

        Counter(String words) {
            this.words = words;
        }
    }
}
