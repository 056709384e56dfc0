package org.slotwarden.core.enforce;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.overcommit.AdmissionGate;
import org.slotwarden.protocol.model.Limit;

/**
 * The jobs' claims, compared with the base: the memory that the node hands out without safe overcommit.
 *
 * @param extraBytes claims minus the base; zero or less on a node that is not overcommitted
 * @param exposedBytes the most that may still have to be freed: the excess, not counting swapped-out memory or ending jobs
 */
record Claims(long extraBytes, long exposedBytes) {
    private static final Claims NONE = new Claims(0, 0);

    /** @param extraAllowed whether a job that the startd has yet to name may have been let in by overcommit */
    static Claims of(List<RunState> runs, @Nullable AdmissionGate gate, boolean extraAllowed) {
        if (gate == null) return NONE;
        long claimed = 0;
        long exposed = 0;
        for (RunState run : runs) {
            if (!run.present()) continue;
            Limit site = run.siteLimits().memory();
            long claim = requireNonNullElse(
                    run.run().provisionedBytes(),
                    extraAllowed && site != null && site.finite() ? site.bytes() : run.residentBytes());
            claimed += claim;
            if (run.ending() == null)
                exposed += run.phase() instanceof Phase.Parked parked && parked.paged()
                        ? run.residentBytes()
                        : Math.max(claim, run.residentBytes());
        }
        return new Claims(claimed - gate.baseBytes(), exposed - gate.baseBytes());
    }

    boolean overcommitted() {
        return extraBytes > 0;
    }
}
