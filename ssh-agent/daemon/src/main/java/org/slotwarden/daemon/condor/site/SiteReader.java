package org.slotwarden.daemon.condor.site;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.condor.KnobSetting;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.condor.StartdMemory;
import org.slotwarden.core.condor.ToleranceRules;
import org.slotwarden.core.condor.site.JobFate;
import org.slotwarden.core.condor.site.JobRules;
import org.slotwarden.core.condor.site.OtherLimits;
import org.slotwarden.core.condor.site.OvercommitLimits;
import org.slotwarden.core.condor.site.RuleEffects;
import org.slotwarden.core.condor.site.SiteLimit;
import org.slotwarden.core.condor.site.SiteNode;
import org.slotwarden.core.condor.site.SiteRule;
import org.slotwarden.core.condor.site.SiteWarnings;
import org.slotwarden.core.overcommit.Tolerance;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.preview.OvercommitReplay;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.Job;
import org.slotwarden.core.sample.Room;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.daemon.condor.CondorReader;
import org.slotwarden.daemon.policy.SiteRules;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.model.NodeMemory;
import org.slotwarden.protocol.model.SiteOutcomes;
import org.slotwarden.protocol.model.SubmitRules;
import org.slotwarden.protocol.text.Causes;

/**
 * Reads the site's own memory rules, and says what they and a policy do to a job together. It changes nothing, and may block for seconds.
 *
 * @param siteLimits by run id, the kernel limits that runs have without Slotwarden
 */
public record SiteReader(CondorReader condor, SampleSource source, Supplier<Map<String, Limit>> siteLimits)
        implements SiteRules {
    private static final List<String> PERIODIC =
            List.of("SYSTEM_PERIODIC_HOLD", "SYSTEM_PERIODIC_RELEASE", "SYSTEM_PERIODIC_REMOVE");
    private static final int MAX_RULES = 60;
    private static final int MAX_RULE_CHARS = 8192;

    @Override
    public SubmitRules submitRules(String host) throws IOException {
        Map<String, String> rules = new TreeMap<>();
        if (!condor.config().runs("SCHEDD")) return new SubmitRules(host, rules);
        Map<String, KnobSetting> settings = new HashMap<>(condor.settings(
                Knob.Reader.SCHEDD,
                false,
                PERIODIC.stream()
                        .flatMap(knob -> Stream.of(knob, knob + "_NAMES"))
                        .toList()));
        List<String> named = new ArrayList<>();
        for (String knob : PERIODIC) {
            KnobSetting names = settings.remove(knob + "_NAMES");
            for (String name : names == null ? new String[0] : names.value().split("[,\\s]+", -1))
                if (name.matches("\\w+")) named.add(knob + "_" + name.toUpperCase(Locale.ROOT));
        }
        if (!named.isEmpty()) settings.putAll(condor.settings(Knob.Reader.SCHEDD, false, named));
        settings.forEach((knob, setting) -> {
            if (!setting.value().isBlank()) rules.put(knob, setting.value().strip());
        });
        return new SubmitRules(host, rules);
    }

    @Override
    public Comparison compare(Policy before, Policy after, Snapshot snapshot, List<SubmitRules> others) {
        StartdAds ads = snapshot.ads();
        if (ads == null || ads.version() == null) return new Comparison(null, List.of(), false, null);
        try {
            return compare(before, after, snapshot, node(snapshot, ads), others);
        } catch (IOException e) {
            return new Comparison(
                    null,
                    after.enforces()
                            ? List.of(FindingKind.CONFIG_UNKNOWN.of(
                                    "Cannot tell what this site's own rules do to a job: " + Causes.of(e) + ".", null))
                            : List.of(),
                    false,
                    null);
        }
    }

    private static SiteNode node(Snapshot snapshot, StartdAds ads) {
        NodeMemory memory = snapshot.node().memory();
        return new SiteNode(
                requireNonNull(ads.version()),
                requireNonNullElse(snapshot.facts().cgroupVersion(), 2),
                requireNonNullElse(memory.swapTotalBytes(), 0L) > 0,
                ads.advertisedBytes() == null || memory.totalBytes() == null
                        ? 1
                        : (double) ads.advertisedBytes() / memory.totalBytes());
    }

    private Comparison compare(Policy before, Policy after, Snapshot snapshot, SiteNode node, List<SubmitRules> others)
            throws IOException {
        long nowSeconds = snapshot.atMillis() / 1000;
        CondorConfig config = condor.config();
        List<SubmitRules> submitNodes = new ArrayList<>(others);
        if (config.runs("SCHEDD")) {
            SubmitRules local = submitRules(snapshot.facts().host());
            if (others.stream().noneMatch(other -> local.host().equals(other.host()))) submitNodes.add(0, local);
        }
        List<SiteRule> all = new ArrayList<>(SiteRule.ofStartd(condor.policyKnobs()));
        all.addAll(SiteRule.ofSubmitNodes(submitNodes));
        List<SiteRule> tried = all.stream()
                .filter(rule -> rule.expression().length() <= MAX_RULE_CHARS)
                .limit(MAX_RULES)
                .toList();
        RuleEffects rules = RuleEffects.of(tried, condor, nowSeconds);

        Map<String, KnobSetting> starter = condor.settings(Knob.Reader.STARTER, false, SiteLimit.KNOBS);
        SiteLimit limit = SiteLimit.of(config, starter, node, condor, nowSeconds);
        JobFate today = new JobFate(before, limit, rules, node);
        JobFate next = new JobFate(
                after,
                before.knobs().equals(after.knobs())
                        ? limit
                        : SiteLimit.of(config.with(after.knobs()), starter, node, condor, nowSeconds),
                rules,
                node);
        JobRules jobs = JobRules.of(
                snapshot.runs().stream().map(Run::job).filter(Objects::nonNull).toList(),
                condor::jobAds,
                condor,
                nowSeconds);
        OtherLimits otherLimits =
                OtherLimits.of(snapshot.runs(), siteLimits.get(), new JobFate(after, limit, rules, node));

        List<String> notes = new ArrayList<>(jobs.sentences());
        notes.addAll(otherLimits.notes());
        OvercommitLimits overcommit = overcommitLimits(after, snapshot, config);
        if (overcommit != null) notes.addAll(overcommit.sentences());
        if (!after.overrides().isEmpty()) notes.add("The policy's overrides give some owners' jobs other outcomes.");
        if (submitNodes.isEmpty())
            notes.add("No submit node is local or connected, so its SYSTEM_PERIODIC rules are not taken in.");
        for (SubmitRules submitNode : submitNodes)
            if (submitNode.expressions() == null)
                notes.add("The rules of the submit node " + submitNode.host() + " could not be read.");
        all.stream()
                .filter(rule -> !tried.contains(rule))
                .limit(MAX_RULES)
                .forEach(rule -> notes.add("There was too much to evaluate " + rule.name() + "."));
        return new Comparison(
                new SiteOutcomes(
                        Stream.of(110, 300)
                                .map(percent -> new SiteOutcomes.Outcome(percent, today.at(percent), next.at(percent)))
                                .toList(),
                        notes),
                Stream.of(
                                SiteWarnings.of(next, jobs),
                                otherLimits.warnings(),
                                OvercommitLimits.warnings(after, SiteRule.ofSubmitNodes(submitNodes)))
                        .flatMap(List::stream)
                        .toList(),
                limit.swaps(),
                overcommit == null
                        ? null
                        : new OvercommitReplay.Node(
                                requireNonNullElse(snapshot.node().memory().totalBytes(), 0L),
                                overcommit.baseBytes(),
                                overcommit.swapBytes(),
                                requireNonNullElse(
                                        requireNonNull(snapshot.ads()).advertisedCores(), 0L),
                                overcommit.usual()));
    }

    /** Null unless the policy overcommits. */
    private @Nullable OvercommitLimits overcommitLimits(Policy policy, Snapshot snapshot, CondorConfig config)
            throws IOException {
        Long baseMiB = StartdMemory.baseMiB(
                config.with(policy.knobs()), requireNonNull(snapshot.ads()).detectedBytes());
        if (!policy.overcommits() || baseMiB == null) return null;
        Map<String, Tolerance> tolerances = new HashMap<>();
        for (ObjectNode ad : condor.jobAds(ToleranceRules.ATTRIBUTES))
            tolerances.put(ad.path("GlobalJobId").asText(), ToleranceRules.of(ad));
        Map<Tolerance, Long> claims = new EnumMap<>(Tolerance.class);
        long swapBytes = requireNonNullElse(source.room(), Room.UNKNOWN).parkingBytes();
        for (Run run : snapshot.runs()) {
            Job job = run.job();
            if (job == null || job.provisionedBytes() == null) continue;
            claims.merge(tolerances.getOrDefault(job.globalId(), Tolerance.NONE), job.provisionedBytes(), Long::sum);
            swapBytes += requireNonNullElse(run.memory().swapBytes(), 0L);
        }
        return new OvercommitLimits(policy, baseMiB * MIB, swapBytes, claims);
    }
}
