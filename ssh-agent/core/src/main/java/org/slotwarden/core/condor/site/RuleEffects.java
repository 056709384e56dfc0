package org.slotwarden.core.condor.site;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.hold.ReleaseRules;
import org.slotwarden.core.policy.HoldCode;

/**
 * What a site's rules do to an ordinary job, found by trying them on {@link ProbeAds}.
 *
 * @param thresholds the rules that end a running job for its memory, lowest threshold first
 * @param onceStopped the other rules that remove a job for its memory, which do so only when it is held or evicted
 * @param afterHold by code, the first rule to act on a job that is held with that code
 * @param awaited the release rules whose text waits for a code of a memory hold
 * @param unevaluated the names of the rules that test memory but could not be evaluated for the ordinary job
 */
public record RuleEffects(
        List<Threshold> thresholds,
        List<Threshold> onceStopped,
        Map<HoldCode, AfterHold> afterHold,
        Map<SiteRule, HoldCode> awaited,
        List<String> unevaluated) {
    /** @param percent of the job's request */
    public record Threshold(SiteRule rule, int percent) {}

    public record AfterHold(SiteRule rule, int minutes) {}

    /** Percentages of the request to try. A rule that is already true at 1% does not depend on memory. */
    private static final int[] PERCENTS = Stream.of(
                    IntStream.of(1, 25, 50, 60, 70, 75, 80, 85),
                    IntStream.rangeClosed(90, 110),
                    IntStream.iterate(115, percent -> percent <= 300, percent -> percent + 5),
                    IntStream.iterate(350, percent -> percent <= 1000, percent -> percent + 50))
            .flatMapToInt(percents -> percents)
            .toArray();

    private static final int[] HELD_MINUTES = {
        0, 1, 2, 5, 10, 15, 20, 30, 60, 120, 360, 720, 1440, 2880, 4320, 10_080, 20_160, 43_200
    };
    private static final List<HoldCode> CODES = List.of(HoldCode.OUT_OF_MEMORY, HoldCode.RETRY, HoldCode.OWN);

    public static RuleEffects of(List<SiteRule> rules, Evaluator condor, long nowSeconds) throws IOException {
        List<SiteRule> onRunning = rules.stream()
                .filter(rule -> rule.action() != SiteRule.Action.RELEASE && SiteRule.testsMemory(rule.expression()))
                .toList();
        List<Threshold> thresholds = thresholds(
                onRunning,
                Stream.of(60, 3600)
                        .map(seconds -> ProbeAds.running(seconds, nowSeconds))
                        .toList(),
                condor);
        List<Threshold> onceStopped = thresholds(
                onRunning.stream()
                        .filter(rule -> rule.action() == SiteRule.Action.REMOVE
                                && thresholds.stream()
                                        .noneMatch(one -> one.rule().equals(rule)))
                        .toList(),
                List.of(ProbeAds.held(HoldCode.OUT_OF_MEMORY, 1, nowSeconds)),
                condor);
        Set<String> unevaluated = new LinkedHashSet<>();
        onRunning.forEach(rule -> unevaluated.add(rule.name()));
        Stream.concat(thresholds.stream(), onceStopped.stream())
                .forEach(threshold -> unevaluated.remove(threshold.rule().name()));

        Map<SiteRule, HoldCode> awaited = new LinkedHashMap<>();
        List<SiteRule> onHeld = rules.stream()
                .filter(rule -> rule.action() == SiteRule.Action.RELEASE || rule.action() == SiteRule.Action.REMOVE)
                .toList();
        Map<HoldCode, AfterHold> afterHold = afterHold(onHeld, condor, nowSeconds);
        for (SiteRule rule : onHeld) {
            HoldCode code = ReleaseRules.awaited(List.of(rule.expression()), List.of(), Map.of());
            if (rule.action() != SiteRule.Action.RELEASE || code == HoldCode.OWN) continue;
            awaited.put(rule, code);
            AfterHold first = afterHold.get(HoldCode.OUT_OF_MEMORY);
            if (first == null || first.rule().action() != SiteRule.Action.RELEASE) unevaluated.add(rule.name());
        }
        return new RuleEffects(thresholds, onceStopped, afterHold, awaited, List.copyOf(unevaluated));
    }

    /** @param jobs ads of several ages, since a rule may allow a grace period, or end every job after some time */
    private static List<Threshold> thresholds(List<SiteRule> rules, List<ObjectNode> jobs, Evaluator condor)
            throws IOException {
        if (rules.isEmpty()) return List.of();
        List<ObjectNode> ads = new ArrayList<>();
        for (ObjectNode job : jobs)
            for (int percent : PERCENTS) ads.add(ProbeAds.using(job, ProbeAds.REQUEST_MIB, percent));
        List<List<@Nullable Long>> values =
                condor.evaluate(ads, rules.stream().map(SiteRule::expression).toList());
        List<Threshold> found = new ArrayList<>();
        for (int column = 0; column < rules.size(); column++) {
            int least = PERCENTS.length;
            for (int age = 0; age < jobs.size(); age++) {
                int first = firstTrue(values.subList(age * PERCENTS.length, (age + 1) * PERCENTS.length), column);
                if (first > 0) least = Math.min(least, first);
            }
            if (least < PERCENTS.length) found.add(new Threshold(rules.get(column), PERCENTS[least]));
        }
        found.sort(Comparator.comparingInt(Threshold::percent));
        return found;
    }

    private static Map<HoldCode, AfterHold> afterHold(List<SiteRule> rules, Evaluator condor, long nowSeconds)
            throws IOException {
        if (rules.isEmpty()) return Map.of();
        List<ObjectNode> ads = new ArrayList<>();
        for (HoldCode code : CODES)
            for (int minutes : HELD_MINUTES) ads.add(ProbeAds.held(code, minutes * 60L + 1, nowSeconds));
        List<List<@Nullable Long>> values =
                condor.evaluate(ads, rules.stream().map(SiteRule::expression).toList());
        Map<HoldCode, AfterHold> found = new EnumMap<>(HoldCode.class);
        for (int code = 0; code < CODES.size(); code++)
            for (int column = 0; column < rules.size(); column++) {
                int first =
                        firstTrue(values.subList(code * HELD_MINUTES.length, (code + 1) * HELD_MINUTES.length), column);
                if (first >= 0)
                    found.merge(
                            CODES.get(code),
                            new AfterHold(rules.get(column), HELD_MINUTES[first]),
                            BinaryOperator.minBy(Comparator.comparingInt(AfterHold::minutes)));
            }
        return found;
    }

    /** The first row in which a column is true, or -1. */
    static int firstTrue(List<List<@Nullable Long>> rows, int column) {
        for (int row = 0; row < rows.size(); row++)
            if (requireNonNullElse(rows.get(row).get(column), 0L) != 0) return row;
        return -1;
    }
}
