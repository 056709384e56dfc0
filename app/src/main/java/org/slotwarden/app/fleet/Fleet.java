package org.slotwarden.app.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.connect.NodeLink;
import org.slotwarden.app.connect.Target;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.Request;

/** The live state of all nodes. Links write to it from their threads, and reading takes no lock. */
public final class Fleet implements AutoCloseable {
    public static final String GAP = "gap";
    /** sshd's default MaxStartups drops logins beyond ten. */
    private static final int LOGINS_AT_ONCE = 8;

    /** Where the nodes' events go. It is told on a link's thread. */
    public interface Events {
        /** The last event that is already held. */
        Event.@Nullable Cursor last(String node);

        void accept(String node, Event event);

        Events IGNORED = new Events() {
            @Override
            public Event.@Nullable Cursor last(String node) {
                return null;
            }

            @Override
            public void accept(String node, Event event) {}
        };
    }

    private final AgentConnection.Route route;
    private final InstantSource clock;
    private final Events events;
    private final Consumer<Target> onFirstContact;
    private final Semaphore logins = new Semaphore(LOGINS_AT_ONCE);
    private final Map<String, Member> members = new ConcurrentHashMap<>();
    private final List<Member> byName = new CopyOnWriteArrayList<>();
    private volatile boolean readOnly;

    /** @param onFirstContact told, on a link's thread, when a node answers for the first time */
    public Fleet(AgentConnection.Route route, InstantSource clock, Events events, Consumer<Target> onFirstContact) {
        this.route = route;
        this.clock = clock;
        this.events = events;
        this.onFirstContact = onFirstContact;
    }

    /** A node that is there already is left as it is. */
    public synchronized void add(Target target) {
        if (members.containsKey(target.name())) return;
        Member member = put(NodeState.connecting(target.name(), target.groupOrStem()), target);
        requireNonNull(member.link).start(events.last(target.name()));
    }

    /** Adds a node that has no link. What the caller tells the listener counts as its agent's word. */
    public synchronized NodeLink.Listener addUnlinked(NodeState state) {
        remove(state.name());
        return put(state, null);
    }

    private Member put(NodeState state, @Nullable Target target) {
        Member member = new Member(state.with(state.group(), readOnly), target);
        members.put(state.name(), member);
        int at = Collections.binarySearch(
                byName, member, (a, b) -> NaturalOrder.compare(a.state.name(), b.state.name()));
        byName.add(-at - 1, member);
        return member;
    }

    public synchronized void remove(String name) {
        Member member = members.remove(name);
        if (member == null) return;
        if (member.link != null) member.link.close();
        byName.remove(member);
    }

    /** Moves a node to a group, or with null back to that of its name. */
    public void setGroup(String name, @Nullable String group) {
        Member member = members.get(name);
        if (member == null || member.target == null) return;
        Target moved = member.target.inGroup(group);
        member.target = moved;
        member.update(now -> now.with(moved.groupOrStem(), now.locked()));
    }

    public synchronized void setReadOnly(boolean on) {
        readOnly = on;
        byName.forEach(member -> member.update(now -> now.with(now.group(), on)));
    }

    public boolean readOnly() {
        return readOnly;
    }

    public Optional<NodeLink> link(String name) {
        return Optional.ofNullable(members.get(name)).map(member -> member.link);
    }

    /** Asks a node something that changes nothing. */
    public <T> CompletableFuture<T> ask(String name, LongFunction<Request> request, Class<T> result) {
        return link(name)
                .map(link -> link.ask(request, result))
                .orElseGet(() -> CompletableFuture.failedFuture(new IOException("it has no agent to ask")));
    }

    /** The link for what only an administrator may ask. It is refused at once where the console knows that the node would. */
    public CompletableFuture<NodeLink> toChange(String name) {
        String why = node(name).map(NodeState::whyReadOnly).orElse(null);
        Optional<NodeLink> link = link(name);
        return why != null || link.isEmpty()
                ? CompletableFuture.failedFuture(new IOException(requireNonNullElse(why, "it has been removed")))
                : CompletableFuture.completedFuture(link.get());
    }

    public <T> CompletableFuture<T> askToChange(String name, LongFunction<Request> request, Class<T> result) {
        return toChange(name).thenCompose(link -> link.ask(request, result));
    }

    /** By name. */
    public List<NodeState> nodes() {
        return byName.stream().map(member -> member.state).toList();
    }

    public Optional<NodeState> node(String name) {
        return Optional.ofNullable(members.get(name)).map(member -> member.state);
    }

    /** Asks for full detail from exactly these nodes. */
    public void lookAt(Set<String> names) {
        byName.forEach(member -> member.setLookedAt(names.contains(member.state.name())));
    }

    @Override
    public synchronized void close() {
        for (Member member : byName) if (member.link != null) member.link.close();
    }

    private final class Member implements NodeLink.Listener {
        final @Nullable NodeLink link;
        volatile @Nullable Target target;
        volatile NodeState state;
        private volatile boolean lookedAt;
        private boolean contacted;

        Member(NodeState state, @Nullable Target target) {
            this.state = state;
            this.target = target;
            link = target == null ? null : new NodeLink(target, route, logins, this);
        }

        void setLookedAt(boolean on) {
            if (lookedAt == on || link == null) return;
            lookedAt = on;
            if (!on) update(now -> now.heard(now.heardMillis(), now.roster(), null));
            link.setWatching(on);
        }

        synchronized void update(UnaryOperator<NodeState> change) {
            state = change.apply(state);
        }

        @Override
        public void connected(AgentMessage.Hello hello) {
            update(now -> now.up(hello.admin()));
            Target known = target;
            if (!contacted && known != null) onFirstContact.accept(known);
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
                events.accept(state.name(), journaled.event());
            } else if (message instanceof AgentMessage.Gap gap) {
                Finding missed = Finding.ofNode(
                        "console.gap",
                        Severity.WARNING,
                        (gap.lastSeq() - gap.firstSeq() + 1)
                                + " events left this node's journal before the console could read them.",
                        null);
                events.accept(
                        state.name(), new Event(gap.lastSeq(), clock.millis(), GAP, null, null, missed, null, null));
            }
        }
    }
}
