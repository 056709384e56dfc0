package org.slotwarden.core.condor.logs;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Why a job was stopped for memory, parsed from the message of HTCondor, a site's rule or Slotwarden.
 *
 * @param limitBytes null if the message does not give the limit, as when condor_q has truncated the message
 */
record StopReason(
        Kind kind, @Nullable Long limitBytes, @Nullable Long usedBytes, String words) {
    enum Kind {
        /** The starter saw a kill in the job's cgroup. The message is the same whether the job or the node ran out. */
        KILL,
        DOCKER_KILL,
        KILL_AT_START,
        /** The starter saw a kill while the job's last measured use was well below its limit. */
        KILL_BELOW_LIMIT,
        SLOTWARDEN,
        /** A rule of the site or of the job stopped the job, with no kill by the kernel. */
        RULE
    }

    private static final int MAX_WORDS_CHARS = 300;
    private static final String MEGABYTES = "(\\d{1,9}) (?:megabytes|M[bB])";
    private static final Pattern KILL = Pattern.compile("(Docker job|Job) has gone over (?:cgroup )?memory(?: limit of "
            + MEGABYTES + "(?:\\. +(?:Peak|Last measured) usage: " + MEGABYTES
            + ")?)?|Job has encountered an out-of-memory event|Job was held due to OOM event(?!: Job)");
    /** The starter gives this limit in bytes. */
    private static final Pattern BELOW_LIMIT = Pattern.compile(
            "Evicting job because system is out of memory(?:.{0,80}Usage is (\\d{1,9}) Mb limit is (\\d{1,18}))?|Worker node is out of memory");

    private static final Pattern SLOTWARDEN = Pattern.compile(
            "Used (\\d[\\d,]{0,11}) MiB of its own memory(?:.{0,300}; the limit is (\\d[\\d,]{0,11}) MiB)?");
    private static final Pattern MEMORY =
            Pattern.compile("(?i)\\b(?:request_?)?memory(?:_?usage)?\\b|\\bResidentSetSize|\\b(?:RAM|RSS)\\b");
    private static final Pattern TOO_MUCH = Pattern.compile(
            "(?i)exceed|\\b(?:over|above|too (?:much|high)|(?:more|greater|higher) (?:\\w+ )?than)\\b| >=? ");
    /** Words that name another cause, or leave the cause ambiguous. */
    private static final Pattern OTHER_CAUSE = Pattern.compile(
            "(?i)disk|gpu|\\bor\\b|\\|\\||transfer|failed|time\\b|via condor_|Held by |Requeued by |not at fault");

    /** Matches only the fixed messages of HTCondor and Slotwarden, so any line may be passed. Null if none matches. */
    static @Nullable StopReason find(String text) {
        if (!text.contains("memory") && !text.contains("OOM")) return null;
        Matcher match = KILL.matcher(text);
        if (match.find())
            return of(
                    "Docker job".equals(match.group(1)) ? Kind.DOCKER_KILL : Kind.KILL,
                    mib(match.group(2)),
                    mib(match.group(3)),
                    text);
        if (match.reset().usePattern(BELOW_LIMIT).find())
            return of(
                    Kind.KILL_BELOW_LIMIT,
                    match.group(2) == null ? null : Long.valueOf(match.group(2)),
                    mib(match.group(1)),
                    text);
        if (match.reset().usePattern(SLOTWARDEN).find())
            return of(Kind.SLOTWARDEN, mib(match.group(2)), mib(match.group(1)), text);
        return text.contains("Job was OOM killed by cgroup memory limit")
                ? of(Kind.KILL_AT_START, null, null, text)
                : null;
    }

    /** Parses a text known to be a hold or removal reason. Null unless the text shows that memory was the cause. */
    static @Nullable StopReason ofReason(String text) {
        StopReason fixed = find(text);
        if (fixed != null) return fixed;
        String words = shorten(text);
        String all = withoutOrigin(text);
        return MEMORY.matcher(all).find()
                        && TOO_MUCH.matcher(all).find()
                        && !OTHER_CAUSE.matcher(all).find()
                ? new StopReason(Kind.RULE, null, null, words)
                : null;
    }

    static String shorten(String text) {
        String words = withoutOrigin(text);
        return words.length() > MAX_WORDS_CHARS ? words.substring(0, MAX_WORDS_CHARS) + "..." : words;
    }

    private static String withoutOrigin(String text) {
        return text.strip().replaceFirst("^Error from \\S+: ", "");
    }

    private static StopReason of(Kind kind, @Nullable Long limitBytes, @Nullable Long usedBytes, String text) {
        return new StopReason(kind, limitBytes, usedBytes, shorten(text));
    }

    /** HTCondor prints zero for a figure that it lacks. */
    private static @Nullable Long mib(@Nullable String digits) {
        long count = digits == null ? 0 : Long.parseLong(digits.replace(",", ""));
        return count == 0 ? null : count * MIB;
    }
}
