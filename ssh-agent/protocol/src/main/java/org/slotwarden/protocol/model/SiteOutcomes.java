package org.slotwarden.protocol.model;

import java.util.ArrayList;
import java.util.List;

/**
 * What becomes of a job that outgrows its request on one node, by the site's rules and the policy together.
 *
 * @param notes what applies to some jobs only, and what could not be read
 */
public record SiteOutcomes(List<Outcome> outcomes, List<String> notes) {
    /**
     * @param percent of the job's request
     * @param today the outcome now, as the end of a sentence whose subject is the job
     * @param next the outcome under the previewed policy, in the same form
     */
    public record Outcome(int percent, String today, String next) {}

    /** The outcomes and notes as whole sentences. */
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        for (Outcome outcome : outcomes) {
            lines.add("Today, a job that grows to " + outcome.percent() + "% of its request " + outcome.today() + ".");
            lines.add(
                    outcome.next().equals(outcome.today())
                            ? "With this policy, the same happens."
                            : "With this policy, it " + outcome.next() + ".");
        }
        lines.addAll(notes);
        return lines;
    }
}
