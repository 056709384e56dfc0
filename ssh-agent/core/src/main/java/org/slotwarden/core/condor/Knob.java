package org.slotwarden.core.condor;

import static org.slotwarden.protocol.text.Sizes.MIB;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.text.SizeInput;

/**
 * The HTCondor settings that a policy may set. A value is a number, a word or a plain path, so none can carry a macro
 * or a second statement into the configuration.
 */
public enum Knob {
    RESERVED_MEMORY(Reader.STARTD, 0, 1 << 30),
    MEMORY(Reader.STARTD, 1, 1 << 30),
    CGROUP_MEMORY_LIMIT_POLICY(Reader.STARTER, 0, 0),
    CGROUP_IGNORE_CACHE_MEMORY(Reader.STARTER, 0, 0),
    BASE_CGROUP(Reader.STARTER, 0, 0),
    MAX_JOBS_SUBMITTED(Reader.SCHEDD, 1, Integer.MAX_VALUE),
    MAX_JOBS_PER_OWNER(Reader.SCHEDD, 1, Integer.MAX_VALUE),
    MAX_JOBS_PER_SUBMISSION(Reader.SCHEDD, 1, Integer.MAX_VALUE),
    SCHEDD_QUERY_WORKERS(Reader.SCHEDD, 0, 256),
    /** Our name for a term of SYSTEM_PERIODIC_REMOVE. */
    REMOVE_HELD_AFTER_HOURS(Reader.SCHEDD, 1, 8760),
    /** Our name for a SUBMIT_REQUIREMENT that rejects new jobs from the listed owners. */
    REFUSE_JOBS_OF(Reader.SCHEDD, 0, 0),
    /** Our name for the {@link HealthCron} job. */
    PUBLISH_HEALTH(Reader.STARTD, 0, 0),
    /** Our name for the {@link PeakCron} job. */
    PUBLISH_PEAKS(Reader.STARTD, 0, 0);

    /** The daemon that reads a knob. A starter reads it for each new job; the startd and schedd read it on reconfig. */
    public enum Reader {
        STARTD,
        STARTER,
        SCHEDD
    }

    private static final Pattern PATH = Pattern.compile("\\w[\\w.-]{0,63}(/\\w[\\w.-]{0,63}){0,5}");

    private static final Pattern OWNERS = Pattern.compile("\\w[\\w.-]{0,63}(,\\w[\\w.-]{0,63}){0,15}");

    private final Reader reader;
    private final long least;
    private final long most;

    Knob(Reader reader, long least, long most) {
        this.reader = reader;
        this.least = least;
        this.most = most;
    }

    public Reader reader() {
        return reader;
    }

    /** Whether the knob sizes the slots. A reconfig does not resize slots. */
    public boolean needsRestart() {
        return this == MEMORY || this == RESERVED_MEMORY;
    }

    public boolean isCronJob() {
        return this == PUBLISH_HEALTH || this == PUBLISH_PEAKS;
    }

    /** The value in HTCondor's syntax; null if the text is not valid for this knob. */
    public @Nullable String parse(String text) {
        String word = text.toLowerCase(Locale.ROOT);
        return switch (this) {
            case CGROUP_MEMORY_LIMIT_POLICY -> List.of("none", "soft", "hard").contains(word) ? word : null;
            case CGROUP_IGNORE_CACHE_MEMORY, PUBLISH_HEALTH, PUBLISH_PEAKS ->
                List.of("true", "false").contains(word) ? word : null;
            case BASE_CGROUP -> PATH.matcher(text).matches() ? text : null;
            case REFUSE_JOBS_OF -> {
                String owners = text.replaceAll("[,\\s]+", ",");
                yield OWNERS.matcher(owners).matches() ? owners : null;
            }
            case RESERVED_MEMORY, MEMORY -> {
                Long bytes = SizeInput.parse(text);
                yield bytes == null ? null : inRange((bytes + MIB - 1) / MIB);
            }
            default ->
                text.matches("\\d{1,12}|\\d{1,3}(,\\d{3}){1,3}")
                        ? inRange(Long.parseLong(text.replace(",", "")))
                        : null;
        };
    }

    private @Nullable String inRange(long value) {
        return value >= least && value <= most ? Long.toString(value) : null;
    }

    public String expected() {
        return switch (this) {
            case CGROUP_MEMORY_LIMIT_POLICY -> "one of none, soft, hard";
            case CGROUP_IGNORE_CACHE_MEMORY, PUBLISH_HEALTH, PUBLISH_PEAKS -> "true or false";
            case REFUSE_JOBS_OF -> "up to 16 user names, with commas between them";
            case BASE_CGROUP -> "a relative cgroup path such as \"htcondor\"";
            case RESERVED_MEMORY, MEMORY -> "a size such as \"512 MiB\" or \"2G\"" + (least > 0 ? ", above zero" : "");
            default -> "a whole number from " + least + " to " + most;
        };
    }

    /** Converts a value from {@link #parse} to its form in a policy file. */
    public JsonNode toJson(String value) {
        return switch (this) {
            case CGROUP_MEMORY_LIMIT_POLICY, BASE_CGROUP, REFUSE_JOBS_OF -> TextNode.valueOf(value);
            case CGROUP_IGNORE_CACHE_MEMORY, PUBLISH_HEALTH, PUBLISH_PEAKS ->
                BooleanNode.valueOf(Boolean.parseBoolean(value));
            case RESERVED_MEMORY, MEMORY -> TextNode.valueOf(SizeInput.format(Long.parseLong(value) * MIB));
            default -> LongNode.valueOf(Long.parseLong(value));
        };
    }

    /** The knob's name in HTCondor's configuration. */
    public String condorName() {
        return switch (this) {
            case REMOVE_HELD_AFTER_HOURS -> "SYSTEM_PERIODIC_REMOVE";
            case REFUSE_JOBS_OF -> "SUBMIT_REQUIREMENT_SLOTWARDEN";
            case PUBLISH_HEALTH, PUBLISH_PEAKS -> HealthCron.JOB_LIST;
            default -> name();
        };
    }

    /** The configuration text that sets this knob. The site's own SYSTEM_PERIODIC_REMOVE stays in force alongside ours. */
    public String line(String value) {
        if (this == REFUSE_JOBS_OF) return """
        SUBMIT_REQUIREMENT_NAMES = $(SUBMIT_REQUIREMENT_NAMES) SLOTWARDEN
        %1$s = %2$s
        %1$s_REASON = "An operator has stopped new jobs of yours for now. Please ask the operators of this pool.\"""".formatted(condorName(), notAmong(value));
        if (this == PUBLISH_HEALTH) return Boolean.parseBoolean(value) ? HealthCron.lines() : "# No health attributes.";
        if (this == PUBLISH_PEAKS) return Boolean.parseBoolean(value) ? PeakCron.lines() : "# No peaks in jobs' ads.";
        return condorName() + " = "
                + (this == REMOVE_HELD_AFTER_HOURS
                        ? heldTooLong(value) + " || ($(SYSTEM_PERIODIC_REMOVE:false))"
                        : value);
    }

    /** Whether what HTCondor reports is what {@link #line} set. */
    public boolean shows(String value, String reported) {
        if (this == REFUSE_JOBS_OF) return reported.strip().equals(notAmong(value));
        if (isCronJob())
            return HealthCron.listed(reported, this == PUBLISH_HEALTH ? HealthCron.NAME : PeakCron.NAME)
                    == Boolean.parseBoolean(value);
        return this == REMOVE_HELD_AFTER_HOURS
                ? reported.contains(heldTooLong(value))
                : reported.strip().equals(value)
                        || (this == MEMORY && reported.strip().matches("\\(" + value + "\\) \\+ \\d+"));
    }

    /** In a submit requirement, MY is the schedd and TARGET is the job. */
    private static String notAmong(String owners) {
        return "stringListMember(TARGET.Owner, \"" + owners + "\") =!= true";
    }

    private static String heldTooLong(String hours) {
        return "(JobStatus == 5 && time() - EnteredCurrentStatus > " + hours + " * 3600)";
    }

    public Fix fix(String label, Object value) {
        return Fix.ofKnob(label, name(), value.toString());
    }
}
