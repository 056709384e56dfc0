package org.slotwarden.core.condor;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.pool.Notice;
import org.slotwarden.core.pool.PoolState;
import org.slotwarden.protocol.model.Closure;

/** Writes the configuration that puts a node's notices and its reason for closing itself in the startd's ads, and reads such ads. */
public final class NoticeConfig {
    public static final String CLOSED_PREFIX = "Slotwarden closed this node: ";

    private static final String CLOSED = "SlotwardenClosed";
    private static final String NOTICES = "SlotwardenNotices";
    public static final String ATTRIBUTES = "Machine," + CLOSED + "," + NOTICES;

    private static final Pattern NOTICE = Pattern.compile(" (\\w{1,16}):(\\d{1,12}):(WAITING|TOLD|OVER)");
    private static final int MAX_NOTICES = 32;
    private static final int MAX_REASON_CHARS = 300;

    private NoticeConfig() {}

    /** The name under which a node's notices appear. */
    public static String name(String host) {
        return host.replaceAll("[^\\w.-]", "_");
    }

    /** condor_status -health prints each false expression in STARTD_HEALTH_EXPRS. Versions before 25.11 ignore that knob. */
    public static String lines(String host, @Nullable Closure closure, List<Notice> notices) {
        String text = notices.isEmpty()
                ? ""
                : attribute(
                        NOTICES,
                        notices.stream()
                                .map(notice -> " " + notice.key() + ":" + notice.sinceSeconds() + ":" + notice.state())
                                .collect(joining("", name(host), "")));
        if (closure == null || !closure.automatic()) return text;
        // A reason can quote a process's name, which must not become a macro or end the string.
        String reason = closure.reason().replaceAll("[^\\w .,:;/()@%+-]", "?");
        reason = reason.substring(0, Math.min(reason.length(), MAX_REASON_CHARS));
        return text + attribute(CLOSED, reason) + """
                if defined STARTD_HEALTH_EXPRS
                STARTD_HEALTH_EXPRS = $(STARTD_HEALTH_EXPRS), %1$s
                else
                STARTD_HEALTH_EXPRS = %1$s
                endif
                """.formatted("\"" + CLOSED_PREFIX + reason + "\" =?= \"\"");
    }

    private static String attribute(String name, String value) {
        return name + " = \"" + value + "\"\nSTARTD_ATTRS = $(STARTD_ATTRS) " + name + "\n";
    }

    /** The notices in our file of knobs. */
    public static List<Notice> in(String knobFile) {
        return notices(CondorConfig.parse(knobFile).text(NOTICES.toUpperCase(Locale.ROOT)));
    }

    public static PoolState.Node read(JsonNode ad) {
        String machine = requireNonNullElse(StartdAds.text(ad, "Machine"), "");
        String text = ad.path(NOTICES).asText("");
        List<Notice> notices = notices(text);
        return new PoolState.Node(
                machine,
                notices.isEmpty() ? machine : text.substring(0, Math.min(text.indexOf(' '), 255)),
                ad.hasNonNull(CLOSED),
                notices);
    }

    private static List<Notice> notices(String text) {
        return NOTICE.matcher(text)
                .results()
                .limit(MAX_NOTICES)
                .map(match -> new Notice(
                        match.group(1), Long.parseLong(match.group(2)), Notice.State.valueOf(match.group(3))))
                .toList();
    }
}
