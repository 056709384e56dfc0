package org.slotwarden.core.explain;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.oom.KernelRecord;
import org.slotwarden.core.oom.KillerLogParser;
import org.slotwarden.core.oom.OomKill;
import org.slotwarden.core.oom.OomLogParser;
import org.slotwarden.core.oom.OomVerdict;
import org.slotwarden.core.oom.UserspaceKill;
import org.slotwarden.core.stuck.DriverMessages;
import org.slotwarden.core.stuck.Hangs;
import org.slotwarden.protocol.model.Finding;

/** Processes the lines of one machine. A central syslog interleaves several machines. */
final class HostLog {
    /** The kernel repeats hung-task reports every few minutes. Reports further apart than this belong to different hangs. */
    private static final long HANG_MILLIS = 20 * 60_000;

    private static final long REBOOT_MILLIS = 60_000;
    private static final int MAX_TASKS = 64;

    private final String host;
    private final Results results;
    private final UnknownPrefix prefix = new UnknownPrefix();
    private final KillerLogParser killers = new KillerLogParser();
    private final HungTaskParser hungTasks = new HungTaskParser(this::blocked);
    private final Map<Long, HungTaskParser.Report> hang = new LinkedHashMap<>();
    private OomLogParser kills = new OomLogParser();
    private DriverMessages messages = new DriverMessages();
    private DriverMessages.Recent messagesAtHang = DriverMessages.Recent.NONE;
    private long hangMillis;
    private LogPlace last;
    private LogPlace lastOfKiller;
    private @Nullable LogDay lastDay;
    /** Starts far from any uptime, so that a dated line never seems close to a line that counts from boot. */
    private long days = 100_000;

    HostLog(String host, Results results) {
        this.host = host;
        this.results = results;
        last = new LogPlace(0, host, null, 0);
        lastOfKiller = last;
    }

    void accept(LogLine line, long number) {
        boolean bare = line.host() == null;
        LogPlace place = new LogPlace(number, host, bare ? last.time() : line.time(), millis(line));
        String killer = line.text().startsWith("oomd kill: ") ? KillerLogParser.OOMD : line.killer();
        if (killer != null) {
            lastOfKiller = place;
            add(killers.accept(killer, line.text()), place);
            return;
        }
        if (place.millis() < last.millis() - REBOOT_MILLIS) endBoot();
        String text = prefix.strip(line.text());
        KernelRecord record = new KernelRecord(number, place.millis(), text);
        addCutOff(kills.cutOffBy(record));
        last = place;
        OomKill kill = kills.accept(record);
        if (kill != null) add(kill);
        messages.accept(record);
        hungTasks.accept(text, bare, place);
        if (text.startsWith("Future hung task reports")) results.note(LogNotes.SUPPRESSED);
    }

    private long millis(LogLine line) {
        Long millis = line.millis();
        LogDay day = line.day();
        if (millis == null) return last.millis() + 1;
        if (day == null) return millis;
        days += day.daysAfter(requireNonNullElse(lastDay, day));
        lastDay = day;
        return Duration.ofDays(days).toMillis() + millis;
    }

    void finish() {
        add(killers.unconfirmed(), lastOfKiller);
        DriverMessages.Recent all = messages.since(Long.MIN_VALUE);
        if (!all.xids().isEmpty())
            results.aside("The NVIDIA driver logged " + all.xids().get(0) + ".");
        if (!all.silentServers().isEmpty())
            results.aside("The NFS server " + all.silentServers().get(0) + " did not respond.");
        endBoot();
    }

    private void endBoot() {
        addCutOff(kills.cutOffBy(null));
        hungTasks.finish();
        endHang();
        kills = new OomLogParser();
        messages = new DriverMessages();
    }

    private void addCutOff(@Nullable OomKill kill) {
        if (kill == null) return;
        add(kill);
        if (kill.outcome() == OomKill.Outcome.CUT_OFF) results.note(LogNotes.CUT_OFF);
    }

    private void add(OomKill kill) {
        results.add(
                host + " "
                        + (kill.pid() == 0
                                ? "line " + last.line()
                                : kill.pid() + " " + kill.process() + " " + kill.victimBytes()),
                last.mark(OomVerdict.ofReport(kill, null)));
    }

    /** oomd writes each kill to its own log and to the kernel's, with the same count of bytes. */
    private void add(@Nullable UserspaceKill kill, LogPlace place) {
        if (kill != null)
            results.add(
                    host + " " + kill + (kill.bytes() == null ? place.time() : ""),
                    place.mark(kill.verdict(null, null)));
    }

    private void blocked(HungTaskParser.Report report) {
        if (report.first().millis() - hangMillis > HANG_MILLIS || hang.size() == MAX_TASKS) endHang();
        if (report.unsure()) results.note(LogNotes.UNSURE);
        hangMillis = report.first().millis();
        DriverMessages.Recent recent = messages.since(hangMillis - Hangs.MESSAGES_MILLIS);
        if (!recent.equals(DriverMessages.Recent.NONE)) messagesAtHang = recent;
        int tid = report.task().thread().tid();
        hang.merge(
                tid == 0 ? -report.first().line() : tid,
                report,
                (earlier, later) -> later.task().site().stack().size()
                                < earlier.task().site().stack().size()
                        ? earlier
                        : later);
    }

    private void endHang() {
        List<HungTaskParser.Report> named = hang.values().stream()
                .filter(report -> report.task().thread().tid() != 0)
                .toList();
        addHangs(named);
        hang.values().stream().filter(report -> !named.contains(report)).forEach(stack -> addHangs(List.of(stack)));
        hang.clear();
        messagesAtHang = DriverMessages.Recent.NONE;
    }

    private void addHangs(List<HungTaskParser.Report> reports) {
        for (Finding finding :
                Hangs.of(reports.stream().map(HungTaskParser.Report::task).toList(), messagesAtHang, MAX_TASKS)) {
            Object tid = finding.evidence().get("tid");
            LogPlace place = (tid == null ? reports.get(0) : requireNonNull(hang.get(tid))).first();
            results.add(host + " " + requireNonNullElse(tid, place.line()) + " " + finding.kind(), place.mark(finding));
        }
    }
}
