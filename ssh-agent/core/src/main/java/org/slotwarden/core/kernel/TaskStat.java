package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * The fields that we use of {@code /proc/PID/stat}.
 *
 * @param exiting whether the process is a zombie or is exiting; v1 shows such a process in the root cgroup
 */
record TaskStat(
        String name,
        char state,
        int parentPid,
        int session,
        boolean exiting,
        boolean kernelThread,
        int threads,
        long startTicks) {
    private static final long PF_EXITING = 4;
    private static final long PF_KTHREAD = 0x200000;

    static @Nullable TaskStat parse(@Nullable String text) {
        char state = state(text);
        if (text == null || state == '?') return null;
        int open = text.indexOf('(');
        int close = text.lastIndexOf(')');
        String[] fields = text.substring(close + 2).split(" ", 21);
        if (open < 0 || open > close || fields.length < 20) return null;
        Long parent = Numbers.single(fields[1]);
        Long threads = Numbers.single(fields[17]);
        Long start = Numbers.single(fields[19]);
        if (parent == null || threads == null || start == null) return null;
        long flags = requireNonNullElse(Numbers.single(fields[6]), 0L);
        return new TaskStat(
                text.substring(open + 1, close),
                state,
                parent.intValue(),
                requireNonNullElse(Numbers.single(fields[3]), 0L).intValue(),
                state == 'Z' || (flags & PF_EXITING) != 0,
                (flags & PF_KTHREAD) != 0,
                threads.intValue(),
                start);
    }

    /** The name is any bytes, parentheses and newlines included, so the fields start after the last parenthesis. */
    static char state(@Nullable String text) {
        int close = text == null ? -1 : text.lastIndexOf(')');
        return text == null || close < 0 || close + 2 >= text.length() ? '?' : text.charAt(close + 2);
    }
}
