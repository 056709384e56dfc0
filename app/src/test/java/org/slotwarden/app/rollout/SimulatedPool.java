package org.slotwarden.app.rollout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.demo.Demo;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.policy.NodePreview;
import org.slotwarden.app.policy.Proposal;
import org.slotwarden.app.ssh.Connection;
import org.slotwarden.app.ssh.Login;
import org.slotwarden.app.ssh.Pipe;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.app.store.Database;
import org.slotwarden.app.workspace.Workspace;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.daemon.policy.PolicyStore;
import org.slotwarden.daemon.serve.Server;
import org.slotwarden.lab.Await;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.wire.Wire;
import org.slotwarden.simulator.SimulatedNode;
import org.slotwarden.simulator.SimulatorSshServer;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.time.SharedScheduler;

/** Simulated nodes behind one SSH server. One that is offline refuses logins. */
public final class SimulatedPool implements AutoCloseable {
    public final Map<String, SimulatedNode> nodes = new TreeMap<>();
    public final SimulatorSshServer ssh;
    public final SharedScheduler time = new SharedScheduler(2);
    private final Map<String, Server> agents = new HashMap<>();
    private final Map<String, Server> online = new ConcurrentHashMap<>();

    private final Map<String, String> releases = new ConcurrentHashMap<>();

    public SimulatedPool(int size) throws IOException {
        this(IntStream.rangeClosed(1, size)
                .boxed()
                .collect(toMap(
                        SimulatedPool::name,
                        number -> NodeSetup.of(8 * GIB).with("CGROUP_MEMORY_LIMIT_POLICY", "none"))));
    }

    public SimulatedPool(Map<String, NodeSetup> setups) throws IOException {
        setups.forEach((name, setup) -> {
            SimulatedNode node = SimulatedNode.create(name, setup, time);
            nodes.put(name, node);
            agents.put(name, node.startAgent(time).server());
        });
        online.putAll(agents);
        ssh = new SimulatorSshServer(online);
    }

    public static String name(int number) {
        return "wn%03d".formatted(number);
    }

    public static Target target(String name, int port) {
        return new Target(name, name, SimulatorSshServer.ADDRESS, port, null, null, null);
    }

    public void setOnline(String name, boolean on) {
        if (on) online.put(name, agents.get(name));
        else online.remove(name);
    }

    /** What the node has on its disk; with nothing, the default policy at revision 0. */
    public PolicyState stored(String name) {
        return new PolicyStore(nodes.get(name).state()).state();
    }

    public AgentConnection.Route route() {
        Login login = Demo.route(ssh.hostKey(), ssh.userKey()).login();
        return AgentConnection.Route.standard(target -> {
            String release = releases.get(target.name());
            Connection real = login.open(target);
            return release == null ? real : greetingAs(release, Connection.class, real);
        });
    }

    /** Connects to a node anew, and its agent then claims to be of this release. */
    public void runRelease(Fleet fleet, String node, String release) {
        releases.put(node, release);
        fleet.remove(node);
        fleet.add(target(node, ssh.port()));
        Await.until("the new link", 30, () -> fleet.node(node).orElseThrow().totalBytes() != null);
    }

    private static <T> T greetingAs(String release, Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> {
            Object result = method.invoke(real, args);
            if (method.getReturnType() == Pipe.class) return greetingAs(release, Pipe.class, (Pipe) result);
            if (!(result instanceof InputStream stream)) return result;
            StringBuilder greeting = new StringBuilder();
            while (greeting.indexOf("\n") < 0) greeting.append((char) stream.read());
            return new ByteArrayInputStream(
                    greeting.toString().replace(Wire.RELEASE, release).getBytes(UTF_8));
        }));
    }

    /** A workspace on all of its nodes, which saves nothing and closes the pool. */
    public Workspace open(AgentConnection.Route route) {
        Workspace workspace = Workspace.of(
                route,
                Database.none(),
                null,
                null,
                Target.defaults("ops", Target.SSH_PORT, null, null),
                "ops",
                time,
                this);
        nodes.keySet().forEach(name -> workspace.fleet().add(target(name, ssh.port())));
        return workspace;
    }

    /** Lets time pass about twenty times as fast, which the console's threads keep up with, until the probe has a value. */
    public <T> T passUntil(String what, Supplier<Optional<T>> probe) {
        return Await.value(what, 60, 25, () -> {
            Optional<T> value = probe.get();
            if (value.isEmpty()) time.skip(500);
            return value;
        });
    }

    public void passUntilTrue(String what, BooleanSupplier condition) {
        passUntil(what, () -> Optional.of(true).filter(unused -> condition.getAsBoolean()));
    }

    /** To all of its nodes, on its clock. */
    public Fleet connect() {
        return connect(route(), ssh.port(), nodes.keySet(), time);
    }

    /** Waits until each node has answered or failed. */
    public static Fleet connect(AgentConnection.Route route, int port, Collection<String> names) {
        return connect(route, port, names, InstantSource.system());
    }

    private static Fleet connect(AgentConnection.Route route, int port, Collection<String> names, InstantSource clock) {
        Fleet fleet = new Fleet(route, clock, Fleet.Events.IGNORED, target -> {});
        names.forEach(name -> fleet.add(target(name, port)));
        Await.value(
                "the nodes",
                150,
                50,
                () -> Optional.of(fleet.nodes())
                        .filter(all ->
                                all.stream().allMatch(node -> node.problem() != null || node.totalBytes() != null)));
        return fleet;
    }

    public static String start(Fleet fleet, Rollouts rollouts, Plan plan, String... settings) {
        Proposal proposal = Proposal.of(
                fleet.nodes().stream().map(NodeState::name).toList(),
                PolicyKeys.canonical(PolicyKeys.typed(List.of(settings))));
        return rollouts.start(
                        proposal.title(),
                        plan,
                        Steps.of(fleet, NodePreview.of(fleet, proposal).result().join(), plan))
                .join();
    }

    @Override
    public void close() throws IOException {
        time.close();
        ssh.close();
    }
}
