package org.slotwarden.core.condor.site;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.slotwarden.protocol.text.Sizes.MIB;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.Job;

/**
 * What the running jobs' own periodic_remove and periodic_hold would do if those jobs grew.
 *
 * @param sentences one for each rule and size at which jobs are ended, and one for each rule that could not be evaluated
 * @param any whether any job has a memory rule that would end the job, or that could not be evaluated
 */
public record JobRules(List<String> sentences, boolean any) {
    private static final List<String> ATTRIBUTES = List.of("PeriodicRemove", "PeriodicHold");
    private static final List<String> NAMES = List.of("periodic_remove", "periodic_hold");
    private static final int[] PERCENTS = {1, 110, 300};
    private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w{0,63}");
    private static final int MAX_ATTRIBUTES = 200;
    private static final int MAX_DEPTH = 3;
    private static final int MAX_JOBS_NAMED = 5;

    /** Fetches the given attributes of each running job's ad. */
    public interface Ads {
        List<ObjectNode> with(Collection<String> attributes) throws IOException;
    }

    public static JobRules of(List<Job> jobs, Ads source, Evaluator condor, long nowSeconds) throws IOException {
        Map<String, Job> byId = new HashMap<>();
        for (Job job : jobs)
            if (job.globalId() != null && job.provisionedBytes() != null) byId.put(job.globalId(), job);
        List<Job> tried = new ArrayList<>();
        List<ObjectNode> probes = new ArrayList<>();
        for (ObjectNode ad : byId.isEmpty() ? List.<ObjectNode>of() : read(source)) {
            Job job = byId.get(ad.path("GlobalJobId").asText());
            if (job == null || expressions(ad).noneMatch(SiteRule::testsMemory)) continue;
            tried.add(job);
            long requestMiB = ad.path("RequestMemory").asLong(requireNonNull(job.provisionedBytes()) / MIB);
            ObjectNode whole = ProbeAds.running(60, nowSeconds)
                    .put("RequestMemory", requestMiB)
                    .setAll(ad);
            whole.put("JobStatus", 2);
            for (int percent : PERCENTS) probes.add(ProbeAds.using(whole, requestMiB, percent));
        }
        if (tried.isEmpty()) return new JobRules(List.of(), false);

        List<List<@Nullable Long>> values = condor.evaluate(probes, ATTRIBUTES);
        Map<String, List<String>> idsByEffect = new TreeMap<>();
        for (int i = 0; i < tried.size(); i++) {
            List<List<@Nullable Long>> rows = values.subList(i * PERCENTS.length, (i + 1) * PERCENTS.length);
            for (int rule = 0; rule < ATTRIBUTES.size(); rule++) {
                int first = RuleEffects.firstTrue(rows, rule);
                String text = probes.get(i * PERCENTS.length)
                        .path(ATTRIBUTES.get(rule))
                        .asText();
                String effect = first > 0
                        ? "would be " + (rule == 0 ? "removed" : "held") + " at " + PERCENTS[first]
                                + "% of their request by their own " + NAMES.get(rule) + ", under any policy"
                        : rows.get(PERCENTS.length - 1).get(rule) == null && SiteRule.testsMemory(text)
                                ? "have a " + NAMES.get(rule)
                                        + " that tests their memory, and that could not be evaluated"
                                : null;
                if (effect != null)
                    idsByEffect
                            .computeIfAbsent(effect, unused -> new ArrayList<>())
                            .add(tried.get(i).id());
            }
        }
        List<String> sentences = new ArrayList<>();
        idsByEffect.forEach((effect, ids) -> sentences.add("These running jobs " + effect + ": " + list(ids) + "."));
        return new JobRules(sentences, !sentences.isEmpty());
    }

    /** Whole ads are large, so read only the rules, and then the attributes that the rules refer to. */
    private static List<ObjectNode> read(Ads source) throws IOException {
        Set<String> wanted = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        wanted.addAll(ATTRIBUTES);
        List<ObjectNode> ads = source.with(wanted);
        for (int depth = 1; depth < MAX_DEPTH; depth++) {
            int before = wanted.size();
            ads.stream()
                    .flatMap(JobRules::expressions)
                    .flatMap(text ->
                            NAME.matcher(text.substring("/Expr(".length())).results())
                    .takeWhile(name -> wanted.size() < MAX_ATTRIBUTES)
                    .forEach(name -> wanted.add(name.group()));
            if (wanted.size() == before) break;
            wanted.add("RequestMemory");
            ads = source.with(wanted);
        }
        return ads;
    }

    private static Stream<String> expressions(ObjectNode ad) {
        return ad.valueStream().map(JsonNode::asText).filter(text -> text.startsWith("/Expr("));
    }

    static String list(List<String> ids) {
        return ids.stream().limit(MAX_JOBS_NAMED).collect(joining(", "))
                + (ids.size() > MAX_JOBS_NAMED ? " and " + (ids.size() - MAX_JOBS_NAMED) + " more" : "");
    }
}
