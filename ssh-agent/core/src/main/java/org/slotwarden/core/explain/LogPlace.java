package org.slotwarden.core.explain;

import org.jspecify.annotations.Nullable;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.protocol.model.Finding;

/**
 * A position in a log.
 *
 * @param millis meaningful only as a difference between two places
 */
record LogPlace(long line, String host, @Nullable String time, long millis) {
    /** Adds this place to the finding's evidence, and removes the fix, since there is no node to apply a fix to. */
    Finding mark(Finding finding) {
        Evidence evidence = new Evidence()
                .with(Explanation.LINE, line)
                .with(Explanation.HOST, host.isEmpty() ? null : host)
                .with(Explanation.TIME, time);
        finding.evidence().forEach(evidence::with);
        return finding.withEvidence(evidence.build()).withFix(null);
    }
}
