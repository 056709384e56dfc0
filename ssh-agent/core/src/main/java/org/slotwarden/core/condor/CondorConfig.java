package org.slotwarden.core.condor;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.DaemonFiles;

/**
 * The memory-related settings in HTCondor's configuration files. An empty map means that the configuration is unknown.
 *
 * @param values expanded values, keyed by upper-case name
 */
public record CondorConfig(Map<String, String> values) implements DaemonFiles {
    public static final CondorConfig UNKNOWN = new CondorConfig(Map.of());
    /** What to ask {@code condor_config_val -dump} for. */
    public static final List<String> PATTERNS = List.of(
            "CGROUP",
            "MEMORY",
            "^(SLOT[0-9]+_)?EXECUTE$",
            "^SPOOL$",
            "^LOG$",
            "JOB_QUEUE_LOG",
            "MAX_JOBS",
            "SCHEDD_QUERY_WORKERS",
            "SCHEDD_DAEMON_AD_FILE",
            "SCHEDD_INTERVAL",
            "DAEMON_LIST",
            "LOCAL_CONFIG_DIR",
            "SLOTS?_TYPE_[0-9]+$",
            "SYSTEM_PERIODIC_RELEASE",
            "ALWAYS_HOLD_ON_OOM");
    /** Not an HTCondor knob: the Delegate setting of HTCondor's systemd unit, stored alongside the knobs. */
    public static final String DELEGATE = "SLOTWARDEN_UNIT_DELEGATE";

    private static final int MAX_SCRATCH_DIRECTORIES = 16;
    private static final Pattern LINE = Pattern.compile("([\\w.]+) *=(.*)");
    /** The exact names wanted. {@link #PATTERNS} also match inside other names, such as a cron job's ARGS knob. */
    private static final Pattern MEANT = Pattern.compile(
            "(?i)([\\w]+\\.)*(BASE_CGROUP|CGROUP_\\w+|(DETECTED_|RESERVED_)?MEMORY|(SLOT\\d+_)?EXECUTE|SPOOL|LOG|JOB_QUEUE_LOG|MAX_JOBS_\\w+"
                    + "|SCHEDD_(QUERY_WORKERS|DAEMON_AD_FILE|INTERVAL)|DAEMON_LIST|LOCAL_CONFIG_DIR|(NUM_SLOTS|SLOT)_TYPE_\\d+|STARTER_ALWAYS_HOLD_ON_OOM|"
                    + "SLOTWARDEN_(BASE|EXTRA)_MEMORY|" + DELEGATE + ") *=.*");

    private static final Pattern PRODUCT = Pattern.compile("\\d{1,12}(\\.\\d{1,9})?([*/]\\d{1,12}(\\.\\d{1,9})?){0,4}");

    public static CondorConfig parse(String dump) {
        Map<String, String> values = new HashMap<>();
        dump.lines()
                .map(LINE::matcher)
                .filter(Matcher::matches)
                .forEach(line -> values.put(
                        line.group(1).toUpperCase(Locale.ROOT), line.group(2).strip()));
        return new CondorConfig(Map.copyOf(values));
    }

    /** Whether a line of a dump sets something that we read. */
    public static boolean bearsOnMemory(String line) {
        return MEANT.matcher(line).matches();
    }

    public boolean known() {
        return !values.isEmpty();
    }

    /** Empty if the knob is not set. */
    public String text(String name) {
        return values.getOrDefault(name, "");
    }

    /** The value as seen by the daemon that reads the knob: "STARTER.X" overrides "X". */
    public String text(Knob knob) {
        return knob == Knob.MEMORY
                ? OvercommitConfig.withoutExtra(textWithExtra(knob), text(OvercommitConfig.EXTRA))
                : textWithExtra(knob);
    }

    private String textWithExtra(Knob knob) {
        return values.getOrDefault(knob.reader() + "." + knob.name(), text(knob.name()));
    }

    /** What safe overcommit adds to MEMORY. The other methods exclude this extra memory. */
    public long extraMiB() {
        return textWithExtra(Knob.MEMORY).equals(text(Knob.MEMORY))
                ? 0
                : requireNonNullElse(number(text(OvercommitConfig.EXTRA)), 0L);
    }

    public @Nullable Boolean flag(Knob knob) {
        return text(knob).isEmpty() ? null : Boolean.valueOf(text(knob));
    }

    public @Nullable Long number(Knob knob) {
        return number(text(knob));
    }

    /** Parses a number, or a product such as "2979 * 1.5". Null for any other expression. */
    public static @Nullable Long number(String expression) {
        String plain = expression.replaceAll("[ ()]", "");
        if (!PRODUCT.matcher(plain).matches() || (plain.contains("/") && expression.contains("("))) return null;
        double value = 1;
        for (String term : ("*" + plain).split("(?=[*/])", -1)) {
            double number = Double.parseDouble(term.substring(1));
            value = term.startsWith("*") ? value * number : value / number;
        }
        return value < 0x1p40 ? (long) value : null;
    }

    /** SYSTEM_PERIODIC_RELEASE, and the named rules listed in SYSTEM_PERIODIC_RELEASE_NAMES. */
    public List<String> releaseRules() {
        String knob = "SYSTEM_PERIODIC_RELEASE";
        return Stream.concat(
                        Stream.of(knob),
                        Stream.of(ofSchedd(knob + "_NAMES").split("[,\\s]+", -1))
                                .map(name -> knob + "_" + name.toUpperCase(Locale.ROOT)))
                .map(this::ofSchedd)
                .toList();
    }

    private String ofSchedd(String name) {
        return values.getOrDefault("SCHEDD." + name, text(name));
    }

    /** CGROUP_MEMORY_LIMIT_POLICY. HTCondor compares the value case-sensitively, so "Hard" is not a valid policy. */
    public String limitPolicy(CondorVersion version) {
        String set = text(Knob.CGROUP_MEMORY_LIMIT_POLICY);
        return set.isEmpty() ? (version.hardByDefault() ? "hard" : "none") : set;
    }

    /** Whether the master runs this daemon. True if DAEMON_LIST is unknown. */
    public boolean runs(String daemon) {
        String list = text("DAEMON_LIST").toUpperCase(Locale.ROOT);
        return list.isEmpty() || List.of(list.split("[,\\s]+", -1)).contains(daemon);
    }

    /** Whether this is a submit node, with no startd. */
    public boolean runsNoJobs() {
        return runs("SCHEDD") && !runs("STARTD");
    }

    @Override
    public String starterLog(@Nullable String slot) {
        return text("LOG") + "/StarterLog" + (slot == null || !slot.matches("[\\w.-]+") ? "" : "." + slot);
    }

    @Override
    public @Nullable String scheddAd() {
        return inSpool("SCHEDD_DAEMON_AD_FILE", ".schedd_classad");
    }

    @Override
    public @Nullable String queueLog() {
        return inSpool("JOB_QUEUE_LOG", "job_queue.log");
    }

    /** If SLOT1_EXECUTE is set, the common EXECUTE is omitted, because it may be unused. */
    @Override
    public List<String> scratchDirectories() {
        if (!runs("STARTD")) return List.of();
        String names = values.containsKey("SLOT1_EXECUTE") ? "SLOT\\d+_EXECUTE" : "(SLOT\\d+_)?EXECUTE";
        return values.entrySet().stream()
                .filter(knob -> knob.getKey().endsWith("EXECUTE")
                        && knob.getKey().matches(names)
                        && knob.getValue().startsWith("/"))
                .map(Map.Entry::getValue)
                .distinct()
                .sorted()
                .limit(MAX_SCRATCH_DIRECTORIES)
                .toList();
    }

    private @Nullable String inSpool(String knob, String usualName) {
        return known() ? values.getOrDefault(knob, text("SPOOL") + "/" + usualName) : null;
    }

    /** The memory from which the startd subtracts RESERVED_MEMORY; null if unknown. */
    public @Nullable Long memoryMiB(@Nullable Long detectedBytes) {
        if (!text(Knob.MEMORY).isEmpty()) return number(Knob.MEMORY);
        return detectedBytes != null ? Long.valueOf(detectedBytes / MIB) : number(text("DETECTED_MEMORY"));
    }

    /** A copy with the given knobs set. */
    public CondorConfig with(Map<Knob, String> knobs) {
        Map<String, String> changed = new HashMap<>(values);
        knobs.forEach((knob, value) -> changed.put(knob.name(), value));
        return new CondorConfig(Map.copyOf(changed));
    }

    /** The value of each {@link Knob} that is set, by name; null if the configuration is unknown. */
    public @Nullable Map<String, String> knobs() {
        Map<String, String> set = new TreeMap<>();
        for (Knob knob : Knob.values())
            if (!text(knob).isEmpty() && text(knob).length() <= 100) set.put(knob.name(), text(knob));
        return known() ? set : null;
    }
}
