package org.slotwarden.app.rollout;

import java.util.concurrent.CompletableFuture;

/**
 * Makes and undoes one kind of change on a node. Each call returns the updated step, fails only if the node did not answer, and may
 * be repeated after a crash.
 */
interface ChangeCalls {
    /** Finds out whether a change that was sent has arrived, and whether someone else has replaced it. */
    CompletableFuture<Step> settle(Step step);

    /** Records what an undo and the soak will need. A step returned as {@code SENT} must be saved before {@link #send}. */
    CompletableFuture<Step> prepare(Step step);

    CompletableFuture<Step> send(Step step);

    CompletableFuture<Step> revert(Step step);
}
