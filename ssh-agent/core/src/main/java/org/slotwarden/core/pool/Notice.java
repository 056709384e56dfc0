package org.slotwarden.core.pool;

/**
 * What a node tells the other nodes of its pool: that it wants to close, or that it has a problem whose cause they may share.
 *
 * @param key {@link #CLOSE}, or a digest of the cause
 * @param sinceSeconds gives every node the same ordering of notices, even if the nodes' clocks disagree
 */
public record Notice(String key, long sinceSeconds, State state) {
    public static final String CLOSE = "close";

    public enum State {
        WAITING,
        /** This node has sent the notification about the cause. */
        TOLD,
        /** This node has sent the notification, and the cause has since gone from this node. */
        OVER
    }
}
