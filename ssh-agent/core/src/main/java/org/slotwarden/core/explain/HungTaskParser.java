package org.slotwarden.core.explain;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.oom.KernelRecord;
import org.slotwarden.core.sample.BlockedThread;
import org.slotwarden.core.sample.StackFrame;
import org.slotwarden.core.sample.WaitSite;
import org.slotwarden.core.stuck.Hangs;
import org.slotwarden.core.stuck.StuckTask;

/** Finds blocked tasks in one machine's log: the kernel's hung-task reports, SysRq dumps, and pasted stacks. */
final class HungTaskParser {
    private static final int MAX_FRAMES = 40;
    private static final long REPORT_MILLIS = 30_000;
    private static final Pattern HEADER = Pattern.compile(
            "INFO: task (.{1,64}):(\\d{1,9}) blocked(?: in I/O wait)? for more than (\\d{1,9}) seconds.*");
    private static final Pattern TASK =
            Pattern.compile("task:(.{1,64}?) +state:(\\w).*? pid: *(\\d{1,9})(?: +tgid: *(\\d{1,9}))?.*");
    private static final Pattern OLD_TASK = Pattern.compile(
            "(.{1,16}?) +([A-Z]) +(?:running task +|\\p{XDigit}{8,16} +)?\\d+ +(\\d{1,9}) +\\d+ 0x\\p{XDigit}{8}()");
    private static final Pattern HOLDER = Pattern.compile(
            "INFO: task .{1,64}:(\\d{1,9}) .*blocked on .* likely (?:owned|last held) by task (.{1,64}):(\\d{1,9}).*");
    /** Lines that end a stack. Later frames belong to another stack. */
    private static final Pattern END = Pattern.compile(
            "</TASK>|CPU: \\d+ .*|.* invoked oom-killer.*|(WARNING|BUG|watchdog|rcu): .*|NMI backtrace .*");

    private static final Pattern STACK_FILE = Pattern.compile("/proc/\\S{1,40}/stack\\b");

    /**
     * @param first the report's first line
     * @param unsure whether the kernel marked every frame as unreliable
     */
    record Report(LogPlace first, StuckTask task, boolean unsure) {}

    private static final class Open {
        final LogPlace first;
        final List<StackFrame> stack = new ArrayList<>();
        final List<StackFrame> unsure = new ArrayList<>();
        String name = "";
        int tid;
        int pid;
        boolean traced;

        @Nullable
        Long forMillis;

        @Nullable
        String holder;

        Open(LogPlace first) {
            this.first = first;
        }
    }

    private final Consumer<Report> reports;
    private @Nullable Open open;
    /** Whether frames are still added to the open report. The report stays open longer, for the line naming the lock holder. */
    private boolean reading;

    private boolean inOtherTrace;
    /** Whether the last kernel trace had no line prefix, so that a pasted stack would look like its continuation. */
    private boolean bareTrace;

    HungTaskParser(Consumer<Report> reports) {
        this.reports = reports;
    }

    /** @param bare whether the line had no time or other prefix, like a line from /proc/PID/stack */
    void accept(String text, boolean bare, LogPlace place) {
        if (open != null && Math.abs(place.millis() - open.first.millis()) > REPORT_MILLIS) finish();
        StackFrame frame = text.contains("+0x") ? StackFrame.parseUnsure(text) : null;
        if (frame != null) {
            if (bare && beginsPastedStack(text)) begin(place, "", 0);
            if (reading && open != null) {
                List<StackFrame> frames = StackFrame.parse(text) == null ? open.unsure : open.stack;
                if (frames.size() < MAX_FRAMES) frames.add(frame);
            }
        } else if (bare && text.contains("/stack") && STACK_FILE.matcher(text).find()) {
            finish();
            inOtherTrace = false;
        } else if (text.equalsIgnoreCase("Call Trace:")) {
            bareTrace = bare;
            reading &= open != null && !open.traced && open.stack.isEmpty();
            inOtherTrace = !reading;
            if (open != null) open.traced = true;
        } else if (text.startsWith("INFO: task ")) {
            readInfo(text, place);
        } else if (!readTask(text, place)
                && !text.startsWith("[<")
                && (END.matcher(text).matches() || (open != null && open.tid == 0))) {
            reading = false;
            inOtherTrace &= !text.equals("</TASK>");
        }
    }

    /** Only /proc/PID/stack gives zero for an address. */
    private boolean beginsPastedStack(String frame) {
        if (!frame.startsWith("[<") || (reading && open != null && open.tid == 0)) return false;
        boolean inTrace = inOtherTrace || (reading && open != null && open.traced);
        return frame.startsWith("[<0>]") || (inTrace ? !bareTrace : !reading);
    }

    private void readInfo(String text, LogPlace place) {
        Matcher match = HEADER.matcher(text);
        if (match.matches()) {
            begin(place, match.group(1), Integer.parseInt(match.group(2))).forMillis =
                    Long.parseLong(match.group(3)) * 1000;
        } else if (open != null && match.usePattern(HOLDER).matches() && Integer.parseInt(match.group(1)) == open.tid) {
            open.holder = match.group(2) + " (" + match.group(3) + ")";
            reading = false;
        }
    }

    private boolean readTask(String text, LogPlace place) {
        if (!text.contains("0x") && !text.startsWith("task:")) return false;
        Matcher match = TASK.matcher(text);
        if (!match.matches() && !match.usePattern(OLD_TASK).matches()) return false;
        int tid = Integer.parseInt(match.group(3));
        if (open == null || open.tid != tid || open.traced) {
            finish();
            if (match.group(2).equals("D")) begin(place, match.group(1), tid);
        }
        if (open != null && !requireNonNullElse(match.group(4), "").isEmpty())
            open.pid = Integer.parseInt(match.group(4));
        return true;
    }

    private Open begin(LogPlace place, String name, int tid) {
        finish();
        Open begun = new Open(place);
        begun.name = KernelRecord.unescape(name);
        begun.tid = tid;
        begun.pid = tid;
        open = begun;
        reading = true;
        inOtherTrace = false;
        return begun;
    }

    void finish() {
        Open done = open;
        open = null;
        reading = false;
        if (done == null) return;
        // A kernel without frame pointers marks every frame as unreliable.
        boolean unsure = done.stack.isEmpty() && !done.unsure.isEmpty();
        StuckTask task = new StuckTask(
                null,
                new BlockedThread(done.pid, done.tid, 0, done.name, null, null, false),
                new WaitSite(List.copyOf(unsure ? done.unsure : done.stack), List.of(), null, false),
                done.forMillis,
                done.holder);
        // A stack alone does not show that its task is in D state; the task may be in an ordinary sleep.
        if (done.tid != 0 || Hangs.showsHang(task)) reports.accept(new Report(done.first, task, unsure));
    }
}
