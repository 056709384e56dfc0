package org.slotwarden.core.enforce;

/** That a run should end, and why. */
public record Decision(String runId, Cause cause) {
    /** Why a run should end. */
    public enum Cause {
        /** Hold it: it is over its limit in hard mode. */
        OVER_LIMIT,
        /** Hold it: the node is short, and it is the furthest over. */
        FURTHEST_OVER,
        /** Requeue it: the node is short, no job is over, and it loses least work. */
        NODE_SHORT,
        /** Requeue it: safe overcommit has left the node short, parking cannot help, and it loses least work. */
        OVERCOMMIT,
        /** Only record it: hard mode would hold it. */
        DRY_RUN;

        public boolean holds() {
            return this == OVER_LIMIT || this == FURTHEST_OVER;
        }
    }
}
