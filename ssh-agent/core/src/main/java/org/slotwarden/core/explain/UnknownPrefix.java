package org.slotwarden.core.explain;

import java.util.List;

/**
 * Strips any prefix that {@link LogLine} has left before kernel messages. Many messages are too generic to locate within
 * a line, so the prefix's shape is learned from the distinctive messages.
 */
final class UnknownPrefix {
    private static final int MAX_CHARS = 400;
    /** The longest name of a process, which comes before {@link #HEADER}. */
    private static final int NAME_CHARS = 15;

    private static final String HEADER = " invoked oom-killer: ";
    private static final List<String> STARTS = List.of(
            "Mem-Info:",
            "memory: usage ",
            "memory+swap: usage ",
            "kmem: usage ",
            "Memory cgroup stats for /",
            "Memory cgroup out of memory",
            "Out of memory: Kill",
            "Out of memory (",
            "Out of memory and no ",
            "Killed process ",
            "oom-kill:constraint=",
            "Task in /",
            "Tasks in /",
            "Tasks state (",
            "Kernel panic - ",
            "sysrq: ",
            "SysRq : ",
            "INFO: task ",
            "Call Trace:",
            "Call trace:",
            "nfs: server ",
            "NVRM: Xid ",
            "[<0>] ");

    /** The prefix, with "a" for each run of letters and digits and one space for each run of spaces. */
    private String form = "";

    /** Where a message that is surely the kernel's starts; -1 if the line has none. */
    static int messageStart(String line) {
        // The kernel repeats a panic's message after its dump.
        if (line.contains("---[ end ")) return -1;
        int header = line.indexOf(HEADER);
        if (header >= 0) return header <= NAME_CHARS ? 0 : line.lastIndexOf(' ', header - 1) + 1;
        int first = -1;
        for (String start : STARTS) {
            int at = line.indexOf(start);
            if (at >= 0 && (first < 0 || at < first)) first = at;
        }
        return first;
    }

    String strip(String line) {
        int start = messageStart(line);
        if (start > MAX_CHARS) return line;
        if (start < 0) return line.substring(prefixEnd(line)).strip();
        form = line.substring(0, start).replaceAll("[\\p{L}\\p{N}]+", "a").replaceAll("\\s+", " ");
        return line.substring(start);
    }

    /** Zero if the line does not start with the learned prefix. Column padding may vary. */
    private int prefixEnd(String line) {
        int at = 0;
        for (int i = 0; i < form.length(); i++) {
            char wanted = form.charAt(i);
            while (at < line.length() && Character.isWhitespace(line.charAt(at))) at++;
            if (wanted == ' ') continue;
            int from = at;
            if (wanted == 'a') while (at < line.length() && Character.isLetterOrDigit(line.charAt(at))) at++;
            else if (at < line.length() && line.charAt(at) == wanted) at++;
            if (at == from) return 0;
        }
        return at;
    }
}
