package org.slotwarden.app.fleet;

import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.connect.NodeLink;
import org.slotwarden.app.connect.Target;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.wire.AgentMessage;

/** The live state of all nodes. Links write to it from their threads, and a view collects the changes in batches. */
public final class Fleet implements AutoCloseable {
    public static final int MAX_FEED_ENTRIES = 20_000;

    /** sshd's default MaxStartups drops logins beyond ten. */
    private static final int LOGINS_AT_ONCE = 8;

    /** What has changed since the last batch. */
    public record Changes(List<NodeState> nodes, List<String> removed, List<FeedEntry> events) {}

    private final AgentConnection.Route route;
    private final InstantSource clock;
    private final Semaphore logins = new Semaphore(LOGINS_AT_ONCE);
    private final Map<String, Member> members = new LinkedHashMap<>();
    private final Map<String, NodeState> changed = new LinkedHashMap<>();
    private final List<String> removed = new ArrayList<>();
    private final Deque<FeedEntry> events = new ArrayDeque<>();
    private final Consumer<Target> onFirstContact;

    /** @param onFirstContact told, on a link's thread, when a node answers for the first time */
    public Fleet(AgentConnection.Route route, InstantSource clock, Consumer<Target> onFirstContact) {
        this.route = route;
        this.clock = clock;
        this.onFirstContact = onFirstContact;
    }

    /** A node that is there already is left as it is. */
    public synchronized void add(Target target) {
        if (members.containsKey(target.name())) return;
        Member member = new Member(target);
        members.put(target.name(), member);
        changed.put(target.name(), member.state);
        member.link.start();
    }

    public synchronized void remove(String name) {
        Member member = members.remove(name);
        if (member == null) return;
        member.link.close();
        changed.remove(name);
        removed.add(name);
    }

    public synchronized Optional<NodeLink> link(String name) {
        return Optional.ofNullable(members.get(name)).map(member -> member.link);
    }

    public synchronized List<NodeState> nodes() {
        return members.values().stream().map(member -> member.state).toList();
    }

    public synchronized Optional<NodeState> node(String name) {
        return Optional.ofNullable(members.get(name)).map(member -> member.state);
    }

    /** Asks for full detail from exactly these nodes. */
    public synchronized void lookAt(Set<String> names) {
        members.forEach((name, member) -> member.setLookedAt(names.contains(name)));
    }

    public synchronized Changes takeChanges() {
        Changes batch = new Changes(List.copyOf(changed.values()), List.copyOf(removed), List.copyOf(events));
        changed.clear();
        removed.clear();
        events.clear();
        return batch;
    }

    @Override
    public synchronized void close() {
        members.values().forEach(member -> member.link.close());
    }

    private final class Member implements NodeLink.Listener {
        final Target target;
        final NodeLink link;
        NodeState state;
        private boolean lookedAt;
        private boolean contacted;

        Member(Target target) {
            this.target = target;
            state = NodeState.connecting(target.name());
            link = new NodeLink(target, route, logins, this);
        }

        void setLookedAt(boolean on) {
            if (lookedAt && !on) update(now -> now.heard(now.heardMillis(), now.roster(), null));
            lookedAt = on;
            link.setWatching(on);
        }

        private void update(UnaryOperator<NodeState> change) {
            synchronized (Fleet.this) {
                state = change.apply(state);
                if (equals(members.get(target.name()))) changed.put(target.name(), state);
            }
        }

        @Override
        public void connected(AgentMessage.Hello hello) {
            update(now -> now.up(hello.admin()));
            if (!contacted) onFirstContact.accept(target);
            contacted = true;
        }

        @Override
        public void disconnected(String cause) {
            update(now -> now.down(cause));
        }

        @Override
        public void received(AgentMessage message) {
            if (message instanceof AgentMessage.Summary summary) {
                update(now -> now.heard(clock.millis(), now.roster().apply(summary), now.detail()));
            } else if (message instanceof AgentMessage.Detail detail) {
                update(now -> now.heard(clock.millis(), now.roster(), lookedAt ? detail.report() : null));
            } else if (message instanceof AgentMessage.Journaled journaled) {
                feed(journaled.event());
            } else if (message instanceof AgentMessage.Gap gap) {
                feed(new Event(
                        gap.lastSeq(),
                        clock.millis(),
                        "gap",
                        null,
                        null,
                        Finding.ofNode(
                                "console.gap",
                                Severity.WARNING,
                                (gap.lastSeq() - gap.firstSeq() + 1)
                                        + " events left this node's journal before the console could read them.",
                                null),
                        null,
                        null));
            }
        }

        private void feed(Event event) {
            synchronized (Fleet.this) {
                events.add(new FeedEntry(target.name(), event));
                if (events.size() > MAX_FEED_ENTRIES) events.remove();
            }
        }
    }
}
