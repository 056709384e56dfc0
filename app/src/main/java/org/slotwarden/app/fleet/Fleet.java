package org.slotwarden.app.fleet;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.connect.NodeLink;
import org.slotwarden.app.deploy.TemporaryAgent;
import org.slotwarden.app.ssh.Login;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.wire.Request;

/** The live state of all nodes. Links write from their own threads, and reads take no lock. */
public final class Fleet implements AutoCloseable {
    /** The most nodes that an operator may connect to. The console's heap is sized for this many. */
    public static final int MAX_CONNECTED = 3000;

    public static final String GAP = "gap";
    public static final String NO_HISTORY = "no agent is installed, so it has no history";
    /** Why the console connects to a node that a pool lists. */
    public enum Interest {
        NONE,
        TROUBLED,
        ALWAYS
    }

    public record Listing(Target target, Hint hint, Interest interest) {}

    /** Receives the nodes' events, on each link's thread. */
    public interface Events {
        /** The last event already received from the node. */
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

    private final Member.Context context;
    private final Map<String, Member> members = new ConcurrentHashMap<>();
    private volatile List<Member> byName = List.of();
    private volatile boolean readOnly;

    /** @param onFirstContact called, on a link's thread, when an added node answers for the first time */
    public Fleet(AgentConnection.Route route, InstantSource clock, Events events, Consumer<Target> onFirstContact) {
        context = new Member.Context(route, clock, events, onFirstContact);
    }

    public Login login() {
        return context.route().login();
    }

    public TemporaryAgent temporaryAgent() {
        return context.route().temporaryAgent();
    }

    /** Adds a node and keeps it connected. A node added earlier keeps its settings; a node from a pool gets the new settings. */
    public synchronized void add(Target target) {
        if (!named(target.name())) remove(target.name());
        Member member = members.get(target.name());
        if (member == null) {
            member = create(NodeState.connecting(target.name(), target.groupOrStem()), target);
            insert(List.of(member));
        }
        member.named = true;
        member.pin();
    }

    /** Adds a node that has no link. Messages passed to the returned listener are treated as coming from the node's agent. */
    public synchronized NodeLink.Listener addUnlinked(NodeState state) {
        remove(state.name());
        Member member = create(state, null);
        member.named = true;
        insert(List.of(member));
        return member.listener();
    }

    /** Applies a collector's listing. Links are opened only after all the nodes have been added. */
    public void list(List<Listing> listings) {
        synchronized (this) {
            insert(listings.stream()
                    .filter(listing -> !members.containsKey(listing.target().name()))
                    .map(listing -> create(
                            NodeState.connecting(
                                            listing.target().name(),
                                            listing.target().groupOrStem())
                                    .hinted(listing.hint()),
                            listing.target()))
                    .toList());
        }
        for (Listing listing : listings) {
            Member member = members.get(listing.target().name());
            if (member != null) member.hinted(listing.hint(), listing.interest());
        }
    }

    private Member create(NodeState state, @Nullable Target target) {
        Member member = new Member(context, state.withLocked(readOnly), target);
        members.put(state.name(), member);
        return member;
    }

    private void insert(List<Member> added) {
        if (added.isEmpty()) return;
        Comparator<Member> order = Comparator.comparing(member -> member.state.name(), NaturalOrder::compare);
        List<Member> all = new ArrayList<>(byName);
        added.stream().sorted(order).forEach(member -> {
            int at = Collections.binarySearch(all, member, order);
            all.add(at < 0 ? -at - 1 : at, member);
        });
        byName = all;
    }

    public void remove(String name) {
        remove(List.of(name));
    }

    public synchronized void remove(Collection<String> names) {
        Set<Member> gone =
                names.stream().map(members::remove).filter(Objects::nonNull).collect(toSet());
        gone.forEach(Member::close);
        if (!gone.isEmpty())
            byName = byName.stream().filter(member -> !gone.contains(member)).toList();
    }

    /** Removes the given nodes, except any that the operator added. */
    public void forget(List<String> names) {
        remove(names.stream().filter(name -> !named(name)).toList());
    }

    /** Whether the node has no installed agent, and so at most a temporary one. */
    public boolean hasTemporaryAgent(String name) {
        return node(name).filter(node -> node.agent().missing()).isPresent();
    }

    /** How many nodes are known from the collector alone. */
    public int hintedNodes() {
        return (int)
                byName.stream().filter(member -> member.state.hint() != null).count();
    }

    /** Whether the operator may connect to this many nodes, besides those that have a link already. */
    public boolean hasRoomFor(long more) {
        return more == 0 || byName.size() - hintedNodes() + more <= MAX_CONNECTED;
    }

    /** Whether the operator added the node. */
    public boolean named(String name) {
        Member member = members.get(name);
        return member != null && member.named;
    }

    /** Connects now, even after a refusal, and keeps a pool's node connected from now on. */
    public void connect(String name) {
        Member member = members.get(name);
        if (member == null) return;
        NodeLink link = member.link;
        member.pin();
        if (link != null) link.reconnect();
    }

    /** Keeps a pool's node connected for a while. Call repeatedly while working on the node. */
    public void need(String name) {
        Member member = members.get(name);
        if (member != null) member.need();
    }

    public Optional<Target> target(String name) {
        return Optional.ofNullable(members.get(name)).map(member -> member.target);
    }

    /** Moves a node to a group. Null restores the group derived from the node's name. */
    public void setGroup(String name, @Nullable String group) {
        Member member = members.get(name);
        if (member == null || member.target == null) return;
        Target moved = member.target.withGroup(group);
        member.target = moved;
        member.update(now -> now.withGroup(moved.groupOrStem()));
    }

    public synchronized void setReadOnly(boolean on) {
        readOnly = on;
        byName.forEach(member -> member.update(now -> now.withLocked(on)));
    }

    public boolean readOnly() {
        return readOnly;
    }

    public Optional<NodeLink> link(String name) {
        Member member = members.get(name);
        if (member != null) member.used();
        return Optional.ofNullable(member == null ? null : member.link);
    }

    /** Sends a read-only request to a node. */
    public <T> CompletableFuture<T> ask(String name, LongFunction<Request> request, Class<T> result) {
        if (node(name).filter(node -> node.agent().outdated()).isPresent())
            return CompletableFuture.failedFuture(new IOException(AgentKind.OUTDATED));
        return link(name)
                .map(link -> link.ask(request, result))
                .orElseGet(() -> CompletableFuture.failedFuture(
                        new IOException(target(name).isPresent() ? "not connected" : "it has no agent to ask")));
    }

    /** The link for administrative requests. Fails at once if the node is known to be read-only. */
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

    /** Sorted by name. */
    public List<NodeState> nodes() {
        return byName.stream().map(member -> member.state).toList();
    }

    /** The names of the nodes, without captures. */
    public List<String> presentNames() {
        return nodes().stream().filter(NodeState::present).map(NodeState::name).toList();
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
        byName.forEach(Member::close);
        login().close();
    }
}
