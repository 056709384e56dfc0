package org.slotwarden.core.condor.logs;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.logs.JobStop.Fate;

/** Finds jobs that were stopped for memory in event logs, condor_q's output, job ads, StarterLogs and ShadowLogs. */
public final class CondorLogParser {
    private static final int MAX_JOBS = 10_000;
    private static final String ID = "(\\d{1,9})\\.(\\d{1,9})";
    private static final String TIME = "[\\d/-]{4,10}[ T]\\d\\d:\\d\\d:\\d\\d";
    private static final Pattern QUOTE = Pattern.compile("(?:> ?)++");
    private static final Pattern EVENT = Pattern.compile(" *+(\\d{3}) \\(" + ID + "\\.\\d+\\) (" + TIME + ")\\S* (.*)");
    private static final Pattern HELD_ROW =
            Pattern.compile(" *+" + ID + " ++(\\S++) ++(\\d\\d?/\\d\\d? ++\\d\\d:\\d\\d) ++(?:\\d+/-?\\d+ ++)?+(.*)");
    /** A line that starts with a job id, as from condor_q -af:j or -analyze. */
    private static final Pattern JOB_FIRST = Pattern.compile(" *+" + ID + "(?:(: +Job is held)| (?=[A-Z])).*");

    private static final Pattern DAEMON = Pattern.compile(
            "(?:\\S*Log\\S*:)?(\\d\\d/\\d\\d(?:/\\d\\d)? \\d\\d:\\d\\d:\\d\\d)\\S* (?:\\(" + ID + "\\) )?(.*)");
    private static final Pattern STARTING = Pattern.compile("universe job with ID: " + ID);
    private static final Pattern SHADOW_HOLD =
            Pattern.compile("Job " + ID + " going into Hold state \\(code [\\d,-]+\\): (.*)");
    private static final Pattern WHERE =
            Pattern.compile("(?:Error from (?:starter on )?|SlotName: )([\\w.@-]{1,300})(?::|$)");

    /** Matches a pasted search command, which may quote a hold reason. */
    private static final Pattern SEARCH = Pattern.compile("grep |regexp\\(");

    /** One run of a job. Several lines may report the end of the same run. */
    private record Attempt(long line, @Nullable String where) {}

    /** @param fate null if the event's text is not a hold or removal reason */
    private record Event(
            String jobId, String time, @Nullable Fate fate) {}

    private final Consumer<JobStop> stops;
    private final Consumer<String> otherHolds;
    private final PastedAd ad = new PastedAd(this::readAd);
    private final Map<String, Attempt> attempts = new LinkedHashMap<>();
    private @Nullable Event event;
    private @Nullable String startersJob;
    private @Nullable String analyzedJob;
    private boolean sawJobs;

    /** @param otherHolds gets a sentence on each hold whose reason does not show memory as the cause */
    public CondorLogParser(Consumer<JobStop> stops, Consumer<String> otherHolds) {
        this.stops = stops;
        this.otherHolds = otherHolds;
    }

    /** Whether any line so far was HTCondor output about a job. */
    public boolean sawJobs() {
        return sawJobs;
    }

    public void accept(String raw, long number) {
        Matcher match = QUOTE.matcher(raw);
        String line = (match.lookingAt() ? raw.substring(match.end()) : raw).stripTrailing();
        if (ad.accept(line, number) || line.isEmpty()) return;
        match.reset(line);
        if (match.usePattern(EVENT).matches()) {
            beginEvent(match, number);
        } else if (match.usePattern(HELD_ROW).matches()) {
            reason(new Mention(number, match.group(4), id(match, 1), match.group(3), null), Fate.HELD, match.group(5));
        } else if (match.usePattern(DAEMON).matches()) {
            readDaemon(match, number);
        } else if (event != null
                && Character.isWhitespace(line.charAt(0))
                && !line.strip().equals("...")) {
            readEvent(event, line.strip(), number);
        } else {
            readOther(line, number);
        }
    }

    public void finish() {
        ad.finish();
    }

    private void beginEvent(Matcher header, long number) {
        sawJobs = true;
        String jobId = id(header, 2);
        String code = header.group(1);
        event = new Event(
                jobId, header.group(4), code.equals("012") ? Fate.HELD : code.equals("009") ? Fate.REMOVED : null);
        // Event 001 is "executing", and 013 is "released".
        if (code.equals("001") || code.equals("013")) note(jobId, new Attempt(number, null));
        noteWhere(jobId, header.group(5));
    }

    /** The reason is the first line under a hold or a removal. */
    private void readEvent(Event open, String text, long number) {
        noteWhere(open.jobId(), text);
        Mention mention = new Mention(number, open.time(), open.jobId(), null, null);
        if (open.fate() == null) {
            add(mention, Fate.STOPPED, StopReason.find(text), text);
        } else {
            reason(mention, open.fate(), text);
            event = new Event(open.jobId(), open.time(), null);
        }
    }

    private void readDaemon(Matcher line, long number) {
        event = null;
        String text = line.group(4);
        Matcher match = STARTING.matcher(text);
        if (match.find()) {
            sawJobs = true;
            startersJob = id(match, 1);
            note(startersJob, new Attempt(number, null));
        } else if (text.contains("STARTING UP") || text.contains("EXITING WITH STATUS")) {
            startersJob = null;
        } else if (match.reset().usePattern(SHADOW_HOLD).find()) {
            reason(new Mention(number, line.group(1), id(match, 1), null, null), Fate.HELD, match.group(3));
        } else {
            String jobId = line.group(2) == null ? startersJob : id(line, 2);
            Fate fate = text.contains("was held") || text.contains("going on hold") ? Fate.HELD : Fate.STOPPED;
            add(new Mention(number, line.group(1), jobId, null, null), fate, StopReason.find(text), text);
        }
    }

    private void readOther(String line, long number) {
        // Email may have stripped the tab before a reason.
        if (event != null && event.fate() != null && !line.strip().equals("...")) {
            readEvent(event, line, number);
            return;
        }
        event = null;
        Matcher job = JOB_FIRST.matcher(line);
        String jobId = job.matches() ? id(job, 1) : null;
        if (jobId != null && job.group(3) != null) analyzedJob = jobId;
        if (line.startsWith("Hold reason: ")) {
            reason(
                    new Mention(number, null, analyzedJob, null, null),
                    Fate.HELD,
                    line.substring("Hold reason: ".length()));
            analyzedJob = null;
        } else if (!SEARCH.matcher(line).find()) {
            add(new Mention(number, null, jobId, null, null), Fate.STOPPED, StopReason.find(line), line);
        }
    }

    private void readAd(PastedAd.Ad read) {
        Map<String, String> values = read.values();
        String jobId = values.containsKey("ClusterId") && values.containsKey("ProcId")
                ? values.get("ClusterId") + "." + values.get("ProcId")
                : null;
        sawJobs |= jobId != null;
        // Oldest first. LastRemoteHost applies only to the current hold: after the others the job may have run again.
        for (String name : List.of("VacateReason", "LastHoldReason", "RemoveReason", "HoldReason")) {
            String text = values.get(name);
            if (text == null) continue;
            String where = name.equals("HoldReason") ? values.get("LastRemoteHost") : null;
            Mention mention =
                    new Mention(requireNonNull(read.lines().get(name)), null, jobId, values.get("Owner"), where);
            switch (name) {
                case "VacateReason" -> add(mention, Fate.STOPPED, StopReason.find(text), text);
                case "LastHoldReason" -> reason(mention, Fate.HELD_EARLIER, text);
                case "RemoveReason" -> reason(mention, Fate.REMOVED, text);
                default -> reason(mention, Fate.HELD, text);
            }
        }
    }

    /** What is known of a job at the line that gives a reason. */
    private record Mention(
            long line,
            @Nullable String time,
            @Nullable String jobId,
            @Nullable String owner,
            @Nullable String where) {}

    private void reason(Mention mention, Fate fate, String text) {
        sawJobs = true;
        StopReason reason = StopReason.ofReason(text);
        if (reason == null && fate == Fate.HELD)
            otherHolds.accept((mention.jobId() == null ? "A job" : "Job " + mention.jobId())
                    + " was held with this reason: " + StopReason.shorten(text));
        add(mention, fate, reason, text);
    }

    private void add(Mention mention, Fate fate, @Nullable StopReason reason, String text) {
        if (reason == null) return;
        Attempt attempt = attempts.get(mention.jobId());
        Matcher named = WHERE.matcher(text);
        String where = named.find()
                ? named.group(1)
                : mention.where() != null || attempt == null ? mention.where() : attempt.where();
        String key = mention.jobId() == null
                ? "job at line " + mention.line()
                : "job " + mention.jobId() + " " + (attempt == null ? 0 : attempt.line()) + " " + reason.kind() + " "
                        + reason.limitBytes();
        stops.accept(new JobStop(
                key, mention.line(), mention.time(), mention.jobId(), mention.owner(), where, fate, reason));
    }

    private void noteWhere(String jobId, String text) {
        Matcher where = WHERE.matcher(text);
        if (!where.lookingAt()) return;
        Attempt attempt = attempts.get(jobId);
        note(jobId, new Attempt(attempt == null ? 0 : attempt.line(), where.group(1)));
    }

    private void note(String jobId, Attempt attempt) {
        attempts.remove(jobId);
        attempts.put(jobId, attempt);
        if (attempts.size() > MAX_JOBS)
            attempts.remove(attempts.keySet().iterator().next());
    }

    /** An event log pads the numbers with zeros. */
    private static String id(Matcher match, int group) {
        return Integer.parseInt(match.group(group)) + "." + Integer.parseInt(match.group(group + 1));
    }
}
