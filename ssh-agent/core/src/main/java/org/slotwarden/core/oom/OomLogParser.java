package org.slotwarden.core.oom;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds OOM kills in the kernel log, in the formats before and since Linux 5.0.
 *
 * <p>A job chooses its process name (15 bytes, too few to forge a field) and the names of its sub-cgroups (which
 * come after its slot's path, so they can mislead only about what lies inside the slot).
 */
public final class OomLogParser {
    /** A report's lines arrive together. A kill line later than this belongs to a report that was rate-limited. */
    private static final long REPORT_MILLIS = 30_000;

    private static final long GROUP_KILL_MILLIS = 2000;
    private static final long SYSRQ_MILLIS = 2000;
    private static final String STATS = "Memory cgroup stats for ";
    private static final Pattern HEADER = Pattern.compile(
            ".{0,64} invoked oom-killer: gfp_mask=(?:.*nodemask=([\\d,-]*\\d),)?(?:.*order=(-?\\d+))?.*");
    private static final Pattern GFP = Pattern.compile(" gfp_mask=0x\\p{XDigit}*(\\p{XDigit})");
    private static final Pattern SYSRQ = Pattern.compile("(?i)(?:sysrq ?: ){1,2}Manual OOM execution");
    /** Before Linux 4.3 a SysRq kill has an ordinary header, and only the SysRq line or this stack frame identifies it. */
    private static final Pattern SYSRQ_FRAME = Pattern.compile("[^?]*\\bmoom_callback\\+0x.*");

    private static final Pattern NO_VICTIM =
            Pattern.compile("Out of memory and no killable processes.*|(?:sysrq: )?OOM request ignored.*");
    private static final Pattern PANIC = Pattern.compile(
            "Kernel panic - not syncing: (?:Out of memory: (system-wide|compulsory) panic_on_oom|Out of memory and no killable|System is deadlocked on memory).*");
    /** The victim's cgroup path starts with the limiting cgroup's, which distinguishes the real separator from one in a name. */
    private static final Pattern SUMMARY = Pattern.compile("oom-kill:constraint=\\w+,.*?,mems_allowed=[\\d,-]*,"
            + "(?:global_oom,task_memcg=|oom_memcg=(.*?),task_memcg=(?=\\1))(.*),task=(.*),pid=(\\d{1,9}),uid=\\d+");
    /** The start of the {@link #SUMMARY} line, in case a pager or an email has truncated the line. */
    private static final Pattern CONSTRAINT = Pattern.compile(
            "oom-kill:constraint=CONSTRAINT_(\\w+),(?:nodemask=([\\d,-]*\\d),)?(?:.*?,mems_allowed=([\\d,-]*\\d),)?.*");

    private static final Pattern OLD_SUMMARY = Pattern.compile("Task in (.*?) killed as a result of limit of (.*)");
    private static final Pattern OLD_CHOICE =
            Pattern.compile("(Memory cgroup out|Out) of memory.*?: Kill process (\\d{1,9}) \\((.{0,64})\\) .*");
    private static final Pattern KILLED = Pattern.compile(
            "(?:(Memory cgroup out|Out) of memory(?: \\(oom_kill_allocating_task\\))?: )?Killed process (\\d{1,9})(?:, UID \\d+,)? \\((.{0,64}?)\\)"
                    + "(?:(?:, UID \\d+)?,? total-vm:(\\d{1,15})kB, anon-rss:(\\d{1,15})kB(?:, file-rss:\\d+kB, shmem-rss:(\\d{1,15})kB)?.*|[^)]*)");
    private static final Pattern STAT = Pattern.compile(
            "(?:^|\\\\x0a) ?(anon|file|file_dirty|file_writeback|kernel(?:_stack)?|(?:sec_)?pagetables|percpu|vmalloc|sock|hugetlb"
                    + "|slab_(?:un)?reclaimable|total_(?:rss|dirty|writeback)"
                    + "|(?:total_)?(?:shmem|unevictable|(?:in)?active_(?:anon|file))) (\\d{1,18})(?=$|\\\\x0a)");
    private static final Pattern OLD_STAT =
            Pattern.compile(" (rss|shmem|dirty|writeback|unevictable|(?:in)?active_(?:anon|file)):(\\d{1,15})KB");

    /** What has been read of the report that is being printed. */
    private static final class Report {
        final Map<String, Long> filled = new HashMap<>();
        final MachineReportParser machine = new MachineReportParser();
        final CgroupCounters counters = new CgroupCounters();
        OomKill.Outcome outcome = OomKill.Outcome.CUT_OFF;
        long atMillis;
        int statBlocks;
        boolean begun;
        /** Whether the kernel has named the constraint, as it does since 5.0. */
        boolean constrained;

        boolean singlePage;
        OomKill.@Nullable Scope scope;

        @Nullable
        String limiting;

        @Nullable
        String victim;

        @Nullable
        String confinedBy;

        @Nullable
        String allowedNodes;
        /** The process that the kernel chose. An old kernel may kill a child of that process instead. */
        int chosenPid;

        String chosen = "";
    }

    private Report report = new Report();
    private long groupKillUntil = -1;
    private long sysrqUntil = -1;
    private long victims;
    private int lastPid;
    private String group = "";
    private @Nullable OomKill lastOfGroup;

    /** The number of "Killed process" lines so far. The kernel's oom_kill counters rise by one with each line. */
    public long victims() {
        return victims;
    }

    /** Whether this parser uses records of this form. */
    public static boolean reads(KernelRecord record) {
        String text = record.text();
        return Stream.of(
                                HEADER,
                                SYSRQ,
                                SYSRQ_FRAME,
                                NO_VICTIM,
                                PANIC,
                                CgroupCounters.LINE,
                                CONSTRAINT,
                                OLD_SUMMARY,
                                OLD_CHOICE,
                                KILLED,
                                STAT)
                        .anyMatch(form -> form.matcher(text).lookingAt())
                || text.startsWith("Tasks in ")
                || text.startsWith(STATS)
                || MachineReportParser.reads(text);
    }

    /** The kill that this record completes, or null. */
    public @Nullable OomKill accept(KernelRecord record) {
        String text = record.text();
        if (isStale(record) || endedBefore(record)) begin(record);
        Matcher killed = KILLED.matcher(text);
        if (killed.matches()) return killed(record, killed);
        Matcher header = HEADER.matcher(text);
        if (header.matches()) {
            begin(record);
            groupKillUntil = -1;
            lastPid = 0;
            report.begun = true;
            report.allowedNodes = header.group(1);
            report.singlePage = "0".equals(header.group(2));
            Matcher gfp = GFP.matcher(text);
            if (gfp.find()) report.machine.allocation(gfp.group(1).charAt(0));
            if ("-1".equals(header.group(2)) || (afterSysrq(record) && text.startsWith("kworker/")))
                report.scope = OomKill.Scope.MANUAL;
            // A zero gfp_mask marks a failed page fault whose cause the kernel no longer knows.
            else if (text.contains(" gfp_mask=0x0(") || text.contains(" gfp_mask=0x0,"))
                report.scope = OomKill.Scope.OTHER;
        } else if (SYSRQ.matcher(text).matches()) {
            sysrqUntil = record.uptimeMillis() + SYSRQ_MILLIS;
        } else if (text.startsWith("Tasks in ")
                && text.endsWith(" are going to be killed due to memory.oom.group set")) {
            return groupKill(record, text.substring("Tasks in ".length(), text.lastIndexOf(" are going to be killed")));
        } else if (readCause(text)
                || readEnd(text)
                || readStats(text)
                || (report.begun && report.machine.accept(text))) {
            report.atMillis = record.uptimeMillis();
        }
        return null;
    }

    /**
     * Ends and returns the current report if it shows no kill and {@code next} cannot belong to it; otherwise null. This
     * happens when the kernel panicked or found no victim, the victim was already exiting, or the log was truncated.
     *
     * @param next null at the end of the log
     */
    public @Nullable OomKill cutOffBy(@Nullable KernelRecord next) {
        if (!report.begun && report.scope == null && report.outcome == OomKill.Outcome.CUT_OFF) return null;
        if (next != null
                && !isStale(next)
                && !endedBefore(next)
                && !HEADER.matcher(next.text()).matches()
                && !(report.constrained && CONSTRAINT.matcher(next.text()).matches())) return null;
        Report read = report;
        report = new Report();
        return kill(
                new KernelRecord(next == null ? 0 : next.seq(), read.atMillis, ""),
                read,
                null,
                read.chosenPid,
                read.chosen,
                null,
                0);
    }

    /** Only a panic can follow the line that says that there is no victim. */
    private boolean endedBefore(KernelRecord next) {
        return report.outcome != OomKill.Outcome.CUT_OFF
                && !PANIC.matcher(next.text()).matches();
    }

    /** True once for each SysRq. */
    private boolean afterSysrq(KernelRecord record) {
        boolean after = record.uptimeMillis() <= sysrqUntil;
        sysrqUntil = -1;
        return after;
    }

    private boolean readEnd(String text) {
        Matcher panic = PANIC.matcher(text);
        if (panic.matches()) {
            report.outcome = panic.group(1) == null ? OomKill.Outcome.NO_VICTIM_PANIC : OomKill.Outcome.PANIC;
            // With vm.panic_on_oom=2 a cgroup's limit is enough.
            if (!"compulsory".equals(panic.group(1))) setScopeIfUnset(OomKill.Scope.NODE);
        } else if (NO_VICTIM.matcher(text).matches()) {
            // SysRq adds a line of its own to the usual one.
            if (text.startsWith("Out") || report.begun) report.outcome = OomKill.Outcome.NO_VICTIM;
        } else {
            return false;
        }
        return true;
    }

    private boolean isStale(KernelRecord record) {
        return Math.abs(record.uptimeMillis() - report.atMillis) > REPORT_MILLIS;
    }

    /** In an OOM storm, another job's kill can follow a group kill with no header. Only its "Tasks in" line reveals that kill. */
    private @Nullable OomKill groupKill(KernelRecord record, String path) {
        OomKill missed = path.equals(group) ? null : lastOfGroup;
        group = path;
        groupKillUntil = record.uptimeMillis() + GROUP_KILL_MILLIS;
        lastOfGroup = null;
        return missed == null
                ? null
                : new OomKill(
                        missed.seq(),
                        missed.uptimeMillis(),
                        missed.scope(),
                        missed.outcome(),
                        null,
                        KernelRecord.unescape(path),
                        missed.pid(),
                        missed.process(),
                        missed.victimBytes(),
                        null,
                        OomKill.Counter.MEMORY,
                        Map.of(),
                        MachineReport.NONE);
    }

    private boolean readCause(String text) {
        Matcher match = CONSTRAINT.matcher(text);
        if (match.matches()) {
            readConstraint(match);
            if (match.usePattern(SUMMARY).matches()) {
                report.limiting = match.group(1);
                report.victim = match.group(2);
                report.chosen = match.group(3);
                report.chosenPid = Integer.parseInt(match.group(4));
            }
        } else if (match.usePattern(OLD_SUMMARY).matches()) {
            setScopeIfUnset(OomKill.Scope.CGROUP);
            report.victim = match.group(1);
            report.limiting = match.group(2);
        } else if (match.usePattern(OLD_CHOICE).matches()) {
            setScopeIfUnset(scopeOf(match.group(1)));
            if (!report.constrained) report.chosenPid = Integer.parseInt(match.group(2));
            report.chosen = match.group(3);
        } else if (match.usePattern(CgroupCounters.LINE).matches()) {
            setScopeIfUnset(OomKill.Scope.CGROUP);
            report.counters.accept(match, report.filled);
        } else if (report.begun
                && text.contains("moom_callback")
                && match.usePattern(SYSRQ_FRAME).matches()) {
            setScopeIfUnset(OomKill.Scope.MANUAL);
        } else {
            return false;
        }
        return true;
    }

    private void readConstraint(Matcher match) {
        report.constrained = true;
        switch (match.group(1)) {
            case "MEMCG" -> setScopeIfUnset(OomKill.Scope.CGROUP);
            case "NONE" -> setScopeIfUnset(OomKill.Scope.NODE);
            case "MEMORY_POLICY", "CPUSET" -> {
                setScopeIfUnset(OomKill.Scope.NUMA);
                report.confinedBy = match.group(1).equals("CPUSET") ? "a cpuset" : "a memory policy";
                report.allowedNodes = match.group(match.group(2) != null ? 2 : 3);
            }
            default -> setScopeIfUnset(OomKill.Scope.OTHER);
        }
    }

    /** Stats come on the heading's line (old), as one record with newlines, or as a record each (6.12). */
    private boolean readStats(String text) {
        if (text.startsWith(STATS)) {
            // Old kernels print a line for each sub-cgroup, without its children.
            int at = text.contains(": cache:") ? text.lastIndexOf(": cache:") : text.lastIndexOf(':');
            if (report.statBlocks++ == 0 && report.limiting == null && at > STATS.length())
                report.limiting = text.substring(STATS.length(), at);
            Matcher old = OLD_STAT.matcher(text.substring(Math.max(0, at)));
            while (old.find()) report.filled.merge(v2Key(old.group(1)), Long.parseLong(old.group(2)) * 1024, Long::sum);
            return true;
        }
        boolean found = false;
        // Recent kernels report a v1 cgroup in v1's keys, with the subtree's totals last.
        for (Matcher stat = STAT.matcher(text);
                (report.statBlocks == 1 || (report.statBlocks == 0 && report.counters.limitBytes() != null))
                        && stat.find();
                found = true)
            report.filled.put(v2Key(stat.group(1).replace("total_", "")), Long.valueOf(stat.group(2)));
        return found;
    }

    private static String v2Key(String key) {
        return key.equals("rss") ? "anon" : key.equals("dirty") || key.equals("writeback") ? "file_" + key : key;
    }

    private @Nullable OomKill killed(KernelRecord record, Matcher match) {
        victims++;
        Report read = report;
        begin(record);
        int pid = Integer.parseInt(match.group(2));
        boolean again = pid == lastPid && read.scope == null && !read.begun;
        lastPid = pid;
        // The report was about another task, which was already exiting.
        if (read.constrained && read.chosenPid != 0 && read.chosenPid != pid) read = new Report();
        if (afterSysrq(record)
                && !read.begun
                && !"Memory cgroup out".equals(match.group(1))
                && read.scope != OomKill.Scope.CGROUP) read.scope = OomKill.Scope.MANUAL;
        read.outcome = OomKill.Outcome.KILLED;
        Long bytes = match.group(5) == null ? null : kib(match.group(5)) + kib(match.group(6));
        OomKill kill = kill(record, read, match.group(1), pid, match.group(3), bytes, kib(match.group(4)));
        lastOfGroup = record.uptimeMillis() <= groupKillUntil ? kill : null;
        return lastOfGroup == null && !again ? kill : null;
    }

    private static OomKill kill(
            KernelRecord record,
            Report read,
            @Nullable String prefix,
            int pid,
            String process,
            @Nullable Long bytes,
            long virtualBytes) {
        OomKill.Scope scope = read.scope != null ? read.scope : prefix != null ? scopeOf(prefix) : OomKill.Scope.OTHER;
        // The kernel lists the zones only when no cgroup's limit was the cause.
        if (read.scope == null && prefix == null && read.machine.showsAllMemory()) scope = OomKill.Scope.NODE;
        String allowedNodes = read.allowedNodes;
        // Only for single pages: a larger allocation can fail even when much memory is free.
        String exhausted = read.singlePage && !read.constrained ? read.machine.exhaustedNodes() : null;
        if (scope == OomKill.Scope.NODE && exhausted != null) {
            scope = OomKill.Scope.NUMA;
            allowedNodes = exhausted;
        }
        if (scope == OomKill.Scope.NODE && read.machine.allHaveRoom()) scope = OomKill.Scope.OTHER;
        String limiting =
                scope != OomKill.Scope.CGROUP || read.limiting == null ? null : KernelRecord.unescape(read.limiting);
        return new OomKill(
                record.seq(),
                record.uptimeMillis(),
                scope,
                read.outcome,
                limiting,
                read.victim == null ? null : KernelRecord.unescape(read.victim),
                pid,
                KernelRecord.unescape(process),
                bytes,
                read.counters.limitBytes(),
                read.counters.reached(),
                Map.copyOf(read.filled),
                scope == OomKill.Scope.CGROUP
                        ? MachineReport.NONE
                        : read.machine.report(read.confinedBy, allowedNodes, pid, virtualBytes));
    }

    private static long kib(@Nullable String digits) {
        return digits == null ? 0 : Long.parseLong(digits) * 1024;
    }

    private void begin(KernelRecord record) {
        report = new Report();
        report.atMillis = record.uptimeMillis();
    }

    private void setScopeIfUnset(OomKill.Scope scope) {
        if (report.scope == null) report.scope = scope;
    }

    private static OomKill.Scope scopeOf(String prefix) {
        return prefix.equals("Out") ? OomKill.Scope.NODE : OomKill.Scope.CGROUP;
    }
}
