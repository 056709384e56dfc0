package org.slotwarden.core.sample;

import org.jspecify.annotations.Nullable;

/**
 * A thread that is in D state and is not frozen, or that waits for a FUSE daemon.
 *
 * @param startTicks distinguishes the thread from a later one with the same id
 * @param switches context switches so far; an increase means that the thread has run
 * @param sleeping whether the thread is in S state, as during a FUSE wait until a signal arrives
 */
public record BlockedThread(
        int pid,
        int tid,
        long startTicks,
        String name,
        @Nullable String waitChannel,
        @Nullable Long switches,
        boolean sleeping) {}
