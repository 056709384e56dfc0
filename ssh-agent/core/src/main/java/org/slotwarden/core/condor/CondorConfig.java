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
 * The part of HTCondor's configuration that bears on memory, as its files have it. With no values, it is unknown.
 *
 * @param values expanded, by names in upper case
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
    /** Not HTCondor's: what systemd says of its unit, which we keep with the rest. */
    public static final String DELEGATE = "SLOTWARDEN_UNIT_DELEGATE";

    private static final int MAX_SCRATCH_DIRECTORIES = 16;
    private static final Pattern LINE = Pattern.compile("([\\w.]+) *=(.*)");
    /** The patterns above match inside any name, such as that of a cron job's arguments. These are the names meant. */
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

    /** Empty if it is not set. */
    public String text(String name) {
        return values.getOrDefault(name, "");
    }

    /** As the daemon that reads it sees it: "STARTER.X" beats "X". */
    public String text(Knob knob) {
        return knob == Knob.MEMORY
                ? OvercommitConfig.withoutExtra(whole(knob), text(OvercommitConfig.EXTRA))
                : whole(knob);
    }

    private String whole(Knob knob) {
        return values.getOrDefault(knob.reader() + "." + knob.name(), text(knob.name()));
    }

    /** What safe overcommit adds to MEMORY. The other methods leave that out. */
    public long extraMiB() {
        return whole(Knob.MEMORY).equals(text(Knob.MEMORY))
                ? 0
                : requireNonNullElse(number(text(OvercommitConfig.EXTRA)), 0L);
    }

    public @Nullable Boolean flag(Knob knob) {
        return text(knob).isEmpty() ? null : Boolean.valueOf(text(knob));
    }

    public @Nullable Long number(Knob knob) {
        return number(text(knob));
    }

    /** Reads a number, or a product such as "2979 * 1.5". Any other expression is unknown. */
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

    /** SYSTEM_PERIODIC_RELEASE, and those of its named forms that are switched on. */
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

    /** CGROUP_MEMORY_LIMIT_POLICY. HTCondor compares the value by letter case, so "Hard" is no policy that it knows. */
    public String limitPolicy(CondorVersion version) {
        String set = text(Knob.CGROUP_MEMORY_LIMIT_POLICY);
        return set.isEmpty() ? (version.hardByDefault() ? "hard" : "none") : set;
    }

    /** Whether the master runs this daemon. With no list to go by, it may. */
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

    /** Where the first slot has a directory of its own, nothing says that any slot uses the common one. */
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

    /** The memory from which the startd takes RESERVED_MEMORY, or null if that cannot be told. */
    public @Nullable Long memoryMiB(@Nullable Long detectedBytes) {
        if (!text(Knob.MEMORY).isEmpty()) return number(Knob.MEMORY);
        return detectedBytes != null ? Long.valueOf(detectedBytes / MIB) : number(text("DETECTED_MEMORY"));
    }

    /** The same, with these knobs set. */
    public CondorConfig with(Map<Knob, String> knobs) {
        Map<String, String> changed = new HashMap<>(values);
        knobs.forEach((knob, value) -> changed.put(knob.name(), value));
        return new CondorConfig(Map.copyOf(changed));
    }

    /** Those of the policy's knobs that are set, by name; null if the configuration is unknown. */
    public @Nullable Map<String, String> knobs() {
        Map<String, String> set = new TreeMap<>();
        for (Knob knob : Knob.values())
            if (!text(knob).isEmpty() && text(knob).length() <= 100) set.put(knob.name(), text(knob));
        return known() ? set : null;
    }
}
