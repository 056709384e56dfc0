package org.slotwarden.app.ssh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.lab.Await;
import org.slotwarden.lab.Host;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.wire.Request;

/** A node, a bastion, and an operator with a key that both accept. Every name leads to loopback. */
abstract class Site {
    final Operator operator = new Operator();
    final Map<String, String> environment = new HashMap<>();
    final List<AutoCloseable> started = new ArrayList<>();
    Path directory;
    Sshd node;
    Sshd bastion;
    Path home;
    Path key;
    Path knownHosts;

    @BeforeEach
    void build(@TempDir Path temp) throws IOException {
        directory = temp;
        node = sshd("n");
        bastion = sshd("b");
        home = node.home;
        key = node.authorize(home.resolve(".ssh/id_ed25519"), "ed25519", "");
        bastion.accept(key);
        knownHosts = Files.writeString(home.resolve(".ssh/known_hosts"), node.hostLine() + bastion.hostLine());
        configure("");
    }

    Sshd sshd(String name) throws IOException {
        Sshd server = new Sshd(Files.createDirectory(directory.resolve(name)));
        started.add(server);
        return server;
    }

    @AfterEach
    void stop() throws Exception {
        Collections.reverse(started);
        for (AutoCloseable one : started) one.close();
    }

    /** ssh itself takes its home from the password file, so the files are named. */
    void configure(String lines) throws IOException {
        Files.writeString(
                home.resolve(".ssh/config"),
                lines + "\nHost bastion\n Port " + bastion.port + "\nHost wn*\n Port " + node.port
                        + "\nHost *\n HostName 127.0.0.1\n UserKnownHostsFile " + knownHosts
                        + "\n GlobalKnownHostsFile none\n IdentityFile " + key + "\n");
    }

    AgentConnection.Route route() {
        AgentConnection.Route route = node.route(new UserLogin(home, environment, operator), 15_000);
        started.add(route.login());
        return route;
    }

    static Target target(String name) {
        return Target.parse(name, Target.defaults("", 0, null, null));
    }

    static String reach(AgentConnection.Route route, Target target) throws IOException {
        try (AgentConnection connection = route.open(target, true)) {
            return connection.ask(new Request.GetReport(1), NodeReport.class).host();
        }
    }

    void assertReached() throws IOException {
        assertThat(reach(route(), target("wn1"))).isEqualTo("wn001");
    }

    void assertRefused(String cause) {
        assertThatThrownBy(() -> reach(route(), target("wn1")))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(cause);
    }

    Fleet fleet(int nodes) {
        Fleet fleet = new Fleet(route(), InstantSource.system(), Fleet.Events.IGNORED, target -> {});
        started.add(fleet);
        for (int i = 1; i <= nodes; i++) fleet.add(target("wn" + i));
        return fleet;
    }

    static void awaitAll(Fleet fleet, Predicate<NodeState> condition) {
        try {
            Await.value(
                    "all nodes",
                    90,
                    100,
                    () -> Optional.of(true)
                            .filter(unused -> fleet.nodes().stream().allMatch(condition)));
        } catch (AssertionError e) {
            throw new AssertionError(
                    fleet.nodes().stream()
                            .map(NodeState::problem)
                            .distinct()
                            .toList()
                            .toString(),
                    e);
        }
    }

    static Predicate<NodeState> failsWith(String cause) {
        return node -> node.problem() != null && node.problem().contains(cause);
    }

    /** Starts an ssh-agent that holds these keys, with their certificates. */
    void agentWith(Path... keys) throws IOException {
        Path socket = directory.resolve("agent");
        Process agent = new ProcessBuilder("ssh-agent", "-D", "-a", socket.toString())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        started.add(agent::destroyForcibly);
        Await.until("ssh-agent", 30, () -> Files.exists(socket));
        for (Path one : keys) Host.run("env", "SSH_AUTH_SOCK=" + socket, "ssh-add", one.toString());
        environment.put("SSH_AUTH_SOCK", socket.toString());
    }
}
