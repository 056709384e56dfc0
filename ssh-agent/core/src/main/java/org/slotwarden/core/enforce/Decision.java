package org.slotwarden.core.enforce;

/** A run to end, and why. */
public record Decision(String runId, Cause cause) {
    /** Why a run should end. */
    public enum Cause {
        /** Hold: the job is over its limit in hard mode. */
        OVER_LIMIT,
        /** Hold: the node is short of memory, and the job is the furthest over its limit. */
        FURTHEST_OVER,
        /** Requeue: the node is short of memory, no job is over its limit, and the job loses the least work. */
        NODE_SHORT,
        /** Requeue: safe overcommit has left the node short, parking cannot help, and the job loses the least work. */
        OVERCOMMIT,
        /** Only record that hard mode would hold the job. */
        DRY_RUN;

        public boolean holds() {
            return this == OVER_LIMIT || this == FURTHEST_OVER;
        }
    }
}
