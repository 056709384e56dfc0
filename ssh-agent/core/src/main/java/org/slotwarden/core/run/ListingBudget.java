package org.slotwarden.core.run;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.slotwarden.protocol.model.ProcessReport;

/**
 * Caps the process lists of one report, to fit the agent's heap. Half of the rows are shared evenly among the slots, and the other
 * half go to the slots that need them first.
 */
public final class ListingBudget {
    private static final int MAX_ROWS = 20_000;
    /** This many characters of a sub-cgroup's path count as one more row. */
    private static final int CHARS_PER_ROW = 16;

    private final int share;
    private int spare = MAX_ROWS / 2;

    public ListingBudget(int slots) {
        share = Math.max(4, MAX_ROWS / 2 / Math.max(1, slots));
    }

    /** One slot's processes, or as many as fit. Threads are dropped before processes, and tasks in D state are dropped last. */
    List<ProcessReport> fit(List<ProcessReport> processes) {
        int room = share + spare;
        List<ProcessReport> kept = processes;
        if (rows(processes) > room) {
            kept = new ArrayList<>();
            for (ProcessReport process : processes.stream()
                    .sorted(Comparator.comparing(process -> !process.state().equals("D")))
                    .toList()) {
                ProcessReport brief = withBlockedThreadsOnly(process);
                room -= rows(List.of(brief));
                if (room < 0 && !kept.isEmpty()) break;
                kept.add(brief);
            }
            kept.sort(Comparator.comparingInt(ProcessReport::pid));
        }
        spare = Math.max(0, spare - Math.max(0, rows(kept) - share));
        return kept;
    }

    private static int rows(List<ProcessReport> processes) {
        return processes.stream()
                .mapToInt(process ->
                        1 + process.threads().size() + process.cgroup().length() / CHARS_PER_ROW)
                .sum();
    }

    private static ProcessReport withBlockedThreadsOnly(ProcessReport process) {
        return new ProcessReport(
                process.pid(),
                process.parentPid(),
                process.name(),
                process.state(),
                process.waitChannel(),
                process.residentBytes(),
                process.cgroup(),
                process.threadCount(),
                process.threads().stream()
                        .filter(thread -> thread.state().equals("D"))
                        .limit(1)
                        .toList());
    }
}
