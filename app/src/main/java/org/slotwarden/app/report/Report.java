package org.slotwarden.app.report;

import java.util.List;
import java.util.Map;
import org.slotwarden.app.capacity.Capacity;
import org.slotwarden.app.history.PoolHistory;
import org.slotwarden.app.rollout.Rollout;
import org.slotwarden.core.sizing.Advice;
import org.slotwarden.protocol.model.Closure;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.model.StartdRestart;

/**
 * What happened in a fleet over a period, what is still unfinished, and what was wasted.
 *
 * @param nodes how many were asked
 * @param incidents the worst first
 * @param silentNodes by node, why the node did not answer
 * @param unknowns the data that answering nodes could not supply, and why
 */
public record Report(
        long fromMillis,
        long toMillis,
        int nodes,
        List<Incidents> incidents,
        Map<String, Closure> closedNodes,
        Map<String, StartdRestart> pendingRestarts,
        List<Rollout> unfinishedRollouts,
        Map<String, String> silentNodes,
        List<Unknown> unknowns,
        Capacity capacity,
        PoolHistory history) {
    private static final int BEST_SAVINGS = 10;

    /**
     * The incidents of one cause that were open at some time in the period.
     *
     * @param source as in {@link Cause}
     * @param latest the latest incident's summary
     */
    public record Incidents(
            String kind,
            String source,
            Severity severity,
            long count,
            long open,
            List<String> nodes,
            long latestMillis,
            String latest) {}

    public record Unknown(String node, String what, String why) {}

    public List<Advice> bestSavings() {
        return capacity.advice().stream()
                .filter(advice -> advice.savedMiBSeconds() > 0)
                .limit(BEST_SAVINGS)
                .toList();
    }
}
