package org.slotwarden.core.pool;

/**
 * What a node tells the other nodes of its pool: that it wants to close, or that it has a cause which they may share.
 *
 * @param key {@link #CLOSE}, or a digest of the cause
 * @param sinceSeconds puts the nodes in one order, whatever their clocks say
 */
public record Notice(String key, long sinceSeconds, State state) {
    public static final String CLOSE = "close";

    public enum State {
        WAITING,
        /** This node has sent the message about the cause. */
        TOLD,
        /** The same, and the cause has gone from this node. */
        OVER
    }
}
