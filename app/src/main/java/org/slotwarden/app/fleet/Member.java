package org.slotwarden.app.fleet;

import java.time.InstantSource;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.connect.NodeLink;
import org.slotwarden.app.deploy.NoAgentException;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.Roster;

/** One node of the fleet: its state, and its link for as long as it has one. */
final class Member {
    /** How long an unneeded link stays open, since the operator often returns to a node. */
    private static final long LINGER_MILLIS = 300_000;

    /** What all members share. */
    record Context(
            AgentConnection.Route route, InstantSource clock, Fleet.Events events, Consumer<Target> onFirstContact) {}

    private final Context context;
    volatile @Nullable NodeLink link;
    volatile @Nullable Target target;
    volatile NodeState state;

    /** True if the operator added the node, false if a pool listed it. */
    volatile boolean named;

    private volatile boolean lookedAt;
    private volatile long neededMillis;
    private Hint hint = Hint.NONE;
    private boolean temporaryAllowed;
    private boolean pinned;
    private boolean contacted;
    private boolean removed;

    Member(Context context, NodeState state, @Nullable Target target) {
        this.context = context;
        this.state = state;
        this.target = target;
    }

    synchronized void update(UnaryOperator<NodeState> change) {
        state = change.apply(state);
    }

    /** Keeps the node connected from now on. */
    synchronized void pin() {
        pinned = true;
        connect(true);
    }

    synchronized void need() {
        connect(false);
    }

    /** Postpones closing the link. */
    void used() {
        neededMillis = context.clock().millis();
    }

    synchronized void hinted(Hint next, Fleet.Interest interest) {
        boolean changed = !next.equals(hint);
        hint = next;
        if (pinned) return;
        if (interest != Fleet.Interest.NONE || lookedAt) {
            connect(interest == Fleet.Interest.ALWAYS || lookedAt);
        } else if (link != null && context.clock().millis() - neededMillis > LINGER_MILLIS) {
            link.close();
            link = null;
            temporaryAllowed = false;
            changed = true;
        }
        if (link == null && changed) state = state.hinted(next);
    }

    /** @param mayUpload whether a temporary agent may be run; false when connecting only because of a hint */
    private void connect(boolean mayUpload) {
        used();
        Target known = target;
        if (known == null || removed) return;
        NodeLink open = link;
        if (open == null) {
            state = NodeState.connecting(state.name(), state.group()).withLocked(state.locked());
            Feed feed = new Feed();
            open = new NodeLink(known, context.route(), feed);
            feed.source = open;
            link = open;
            open.setMayStartTemporary(mayUpload || temporaryAllowed);
            open.start(context.events().last(known.name()));
        } else if (mayUpload && !temporaryAllowed) {
            open.setMayStartTemporary(true);
        }
        temporaryAllowed |= mayUpload;
    }

    void setLookedAt(boolean on) {
        if (lookedAt == on || target == null) return;
        synchronized (this) {
            lookedAt = on;
            used();
            if (on) connect(true);
            else state = state.heard(state.heardMillis(), state.roster(), null);
            if (link != null) link.setWatching(on);
        }
    }

    synchronized void close() {
        removed = true;
        if (link != null) link.close();
    }

    /** For a node with no link. Messages passed to the listener are treated as coming from the agent. */
    NodeLink.Listener listener() {
        return new Feed();
    }

    private final class Feed implements NodeLink.Listener {
        volatile @Nullable NodeLink source;
        private final Bounds bounds = new Bounds();

        /** Ignores late callbacks from a link that has been closed. */
        private void apply(UnaryOperator<NodeState> change) {
            update(now -> Objects.equals(source, link) ? change.apply(now) : now);
        }

        @Override
        public void connected(AgentMessage.Hello hello, boolean temporary) {
            apply(now -> now.up(
                    hello.admin(),
                    new AgentKind(
                            temporary ? AgentKind.Presence.TEMPORARY : AgentKind.Presence.INSTALLED,
                            hello.agentVersion())));
            reportFirstContact();
        }

        private void reportFirstContact() {
            Target known = target;
            if (!contacted && named && known != null) context.onFirstContact().accept(known);
            contacted = named;
        }

        @Override
        public void disconnected(Exception cause) {
            apply(now -> now.down(
                    Causes.of(cause),
                    cause instanceof NoAgentException none
                            ? new AgentKind(
                                    none.needsJava() ? AgentKind.Presence.NO_JAVA : AgentKind.Presence.MISSING, null)
                            : now.agent().missing() ? AgentKind.UNKNOWN : now.agent()));
            if (cause instanceof NoAgentException) reportFirstContact();
        }

        @Override
        public void received(AgentMessage message) {
            long nowMillis = context.clock().millis();
            if (message instanceof AgentMessage.Summary summary) {
                // Only this link changes the roster, so the work can be done outside the lock.
                Roster next = state.roster().apply(summary);
                bounds.check(summary, next);
                apply(now -> now.heard(nowMillis, next, now.detail()));
            } else if (message instanceof AgentMessage.Detail detail) {
                Bounds.check(detail.report());
                apply(now -> now.heard(nowMillis, now.roster(), lookedAt ? detail.report() : null));
            } else if (message instanceof AgentMessage.Journaled journaled) {
                context.events().accept(state.name(), journaled.event());
            } else if (message instanceof AgentMessage.Gap gap) {
                Finding missed = FindingKind.CONSOLE_GAP.of(
                        (gap.lastSeq() - gap.firstSeq() + 1)
                                + " events left this node's journal before the console could read them.",
                        null);
                context.events()
                        .accept(
                                state.name(),
                                new Event(gap.lastSeq(), nowMillis, Fleet.GAP, null, null, missed, null, null));
            }
        }
    }
}
