package org.slotwarden.core.condor.site;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.slotwarden.core.condor.KnobSetting;
import org.slotwarden.core.condor.PolicyKnobs;
import org.slotwarden.protocol.model.SubmitRules;

/**
 * One of the site's expressions that acts on jobs.
 *
 * @param name such as "SYSTEM_PERIODIC_REMOVE on submit1"
 */
public record SiteRule(String name, Action action, String expression) {
    private static final Pattern MEMORY =
            Pattern.compile("(?i)MemoryUsage|ResidentSetSize|ImageSize|ProportionalSetSize");

    /** What a rule does to a job. */
    public enum Action {
        REMOVE("removes"),
        HOLD("holds"),
        EVICT("evicts"),
        RELEASE("releases");

        final String verb;

        Action(String verb) {
            this.verb = verb;
        }
    }

    /** A rule that is identical on several submit nodes is returned once. */
    public static List<SiteRule> ofSubmitNodes(List<SubmitRules> nodes) {
        Map<Map.Entry<String, String>, List<String>> hosts = new LinkedHashMap<>();
        for (SubmitRules node : nodes)
            for (Map.Entry<String, String> rule :
                    new TreeMap<>(requireNonNullElse(node.expressions(), Map.<String, String>of())).entrySet())
                hosts.computeIfAbsent(rule, unused -> new ArrayList<>()).add(node.host());
        List<SiteRule> rules = new ArrayList<>();
        hosts.forEach((rule, where) -> {
            for (Action action : Action.values())
                if (rule.getKey().startsWith("SYSTEM_PERIODIC_" + action))
                    rules.add(new SiteRule(
                            rule.getKey() + " on " + where.get(0)
                                    + (where.size() > 1 ? " and " + (where.size() - 1) + " more" : ""),
                            action,
                            rule.getValue()));
        });
        return rules;
    }

    /** The startd holds a job that matches both PREEMPT and WANT_HOLD, and evicts a job that matches only PREEMPT. */
    public static List<SiteRule> ofStartd(PolicyKnobs startd) {
        List<SiteRule> rules = new ArrayList<>();
        for (String form : startd.forms("PREEMPT")) {
            String preempt = startd.setting(form).value();
            if (!testsMemory(preempt)) continue;
            KnobSetting hold = startd.settings()
                    .getOrDefault(
                            form.replaceFirst("PREEMPT.*", "WANT_HOLD"),
                            startd.settings().get("WANT_HOLD"));
            String holds = "(" + (hold == null || hold.value().isBlank() ? "false" : hold.value()) + ") =?= true";
            rules.add(new SiteRule("the startd's " + form, Action.HOLD, "(" + preempt + ") && " + holds));
            rules.add(new SiteRule("the startd's " + form, Action.EVICT, "(" + preempt + ") && !(" + holds + ")"));
        }
        return rules;
    }

    static boolean testsMemory(String expression) {
        return MEMORY.matcher(expression).find();
    }
}
