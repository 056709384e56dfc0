package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * Who asked for a change.
 *
 * @param peer the user at the other end of the agent's socket, as the kernel reports it
 * @param claimed the name that the client stated, which is not verified
 */
public record Actor(String peer, @Nullable String claimed) {
    public String describe() {
        return claimed == null || claimed.equals(peer) ? peer : peer + " (on behalf of " + claimed + ")";
    }
}
