package org.slotwarden.core.condor;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slotwarden.core.overcommit.Tolerance;

/**
 * Derives a job's {@link Tolerance} from its ad: in Java for running jobs, and as expressions with which the startd tests new
 * jobs. A periodic rule counts as harmless only if all its words are known to be, so an unrecognised rule protects its job.
 */
public final class ToleranceRules {
    private static final List<String> RULES = List.of("PeriodicRemove", "PeriodicHold");
    private static final List<String> TIME_LIMITS =
            List.of("AllowedJobDuration", "AllowedExecuteDuration", "TimerRemove");
    private static final List<String> WAITED_FOR = List.of("InteractiveJob", "WantParallelScheduling");
    private static final List<String> ROUTED = List.of("RoutedBy", "RoutedFromJobId");
    private static final int PARALLEL_UNIVERSE = 11;

    /** The attributes that {@link #of} reads. */
    public static final List<String> ATTRIBUTES = Stream.of(
                    RULES, TIME_LIMITS, WAITED_FOR, ROUTED, List.of("JobUniverse"))
            .flatMap(List::stream)
            .toList();

    private static final String SIZES =
            "true|false|undefined|is|isnt|(ResidentSetSize|ImageSize|DiskUsage)(_RAW)?|MemoryUsage|ProportionalSetSizeKb|RequestMemory|RequestDisk|MemoryProvisioned";
    private static final String COUNTS =
            "JobStatus|NumJobStarts|JobRunCount|NumShadowStarts|NumJobMatches|NumVacates|NumHolds";
    private static final Pattern BEARS_PARKING = madeOf(SIZES + "|" + COUNTS);
    private static final Pattern BEARS_REQUEUE = madeOf(SIZES);

    private ToleranceRules() {}

    /** Any clause about held jobs is accepted. The pattern has no backslash, so it reads the same in HTCondor's configuration. */
    private static Pattern madeOf(String words) {
        return Pattern.compile(
                "^(?:MY[.]|JobStatus *=[?]?= *(?:5[ )]*&&(?:=[?]=|[^|?;])*+|2)|(?:" + words
                        + ")(?![A-Z0-9_])|[-+*/<>=&|(); .0-9]|[!?]=)*+$",
                Pattern.CASE_INSENSITIVE);
    }

    /** The tolerance that one periodic rule of a job or a schedd allows. */
    public static Tolerance ofRule(String expression) {
        String text = expression.replaceAll("\\s", " ");
        return BEARS_REQUEUE.matcher(text).matches()
                ? Tolerance.REQUEUE
                : BEARS_PARKING.matcher(text).matches() ? Tolerance.PARKING : Tolerance.NONE;
    }

    public static Tolerance of(JsonNode jobAd) {
        Map<String, String> ad = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        jobAd.forEachEntry((name, value) -> {
            if (!value.isNull()) ad.put(name, value.asText().replaceFirst("(?s)^/Expr\\((.*)\\)/$", "$1"));
        });
        if (TIME_LIMITS.stream().anyMatch(ad::containsKey)
                || WAITED_FOR.stream()
                        .anyMatch(name -> !ad.getOrDefault(name, "false").equals("false"))
                || Integer.toString(PARALLEL_UNIVERSE).equals(ad.get("JobUniverse"))) return Tolerance.NONE;
        Tolerance tolerance = ROUTED.stream().anyMatch(ad::containsKey) ? Tolerance.PARKING : Tolerance.REQUEUE;
        for (String rule : RULES) tolerance = tolerance.atMost(ofRule(ad.getOrDefault(rule, "")));
        return tolerance;
    }

    /** An expression for a slot's ad: true if the matched job can be parked. */
    static String parks() {
        return Stream.of(
                        TIME_LIMITS.stream().map(name -> "TARGET." + name + " =?= undefined"),
                        WAITED_FOR.stream().map(name -> "TARGET." + name + " =!= true"),
                        Stream.of("TARGET.JobUniverse =!= " + PARALLEL_UNIVERSE, rulesMatch(BEARS_PARKING)))
                .flatMap(tests -> tests)
                .collect(joining(" && "));
    }

    /** An expression for a slot's ad: true if a matched job that can be parked can also be requeued. */
    static String requeues() {
        return ROUTED.stream()
                        .map(name -> "TARGET." + name + " =?= undefined && ")
                        .collect(joining())
                + rulesMatch(BEARS_REQUEUE);
    }

    private static String rulesMatch(Pattern pattern) {
        return "regexp(\"" + pattern + "\", "
                + inJob(RULES.stream()
                        .map(rule -> "unparse(" + rule + ")")
                        .collect(joining(", \";\", ", "strcat(", ")")))
                + ", \"i\") =?= true";
    }

    /** Evaluates in the job's ad, since unparse sees only its own ad. evalInEachContext is an error before HTCondor 9.8. */
    static String inJob(String expression) {
        return "evalInEachContext(" + expression + ", {TARGET})[0]";
    }
}
