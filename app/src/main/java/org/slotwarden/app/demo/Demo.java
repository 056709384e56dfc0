package org.slotwarden.app.demo;

import java.io.IOException;
import java.security.KeyPair;
import java.security.PublicKey;
import java.util.Arrays;
import java.util.List;
import net.schmizz.sshj.common.Buffer;
import net.schmizz.sshj.transport.verification.HostKeyVerifier;
import net.schmizz.sshj.userauth.keyprovider.KeyPairWrapper;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.ssh.Connection;
import org.slotwarden.app.ssh.LibraryConnection;
import org.slotwarden.app.ssh.LoginThrottle;
import org.slotwarden.app.ssh.SocketPipe;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.app.store.Database;
import org.slotwarden.app.workspace.Workspace;
import org.slotwarden.simulator.DemoFleet;
import org.slotwarden.simulator.SimulatedNode;
import org.slotwarden.simulator.SimulatorSshServer;

/** The demo: simulated nodes, reached over SSH on loopback just as real ones are. */
public final class Demo {
    private Demo() {}

    public static Workspace open(String operator) throws IOException {
        return open(DemoFleet.start(), operator);
    }

    public static Workspace open(DemoFleet simulation, String operator) {
        SimulatorSshServer server = simulation.ssh();
        Workspace workspace = Workspace.of(
                route(server.hostKey(), server.userKey()),
                Database.none(),
                null,
                null,
                Target.defaults(operator, Target.SSH_PORT, null, null),
                operator,
                simulation.time(),
                simulation);
        for (SimulatedNode node : simulation.nodes()) {
            String group = node.host().startsWith("submit")
                    ? "submit"
                    : node.host().compareTo("wn007") < 0 ? "rack-a" : "rack-b";
            workspace
                    .fleet()
                    .add(new Target(
                            node.host(), node.host(), SimulatorSshServer.ADDRESS, server.port(), null, null, group));
        }
        return workspace;
    }

    /** A route to a simulator's SSH server. */
    public static AgentConnection.Route route(PublicKey hostKey, KeyPair userKey) {
        LoginThrottle throttle = new LoginThrottle();
        return AgentConnection.Route.standard(target -> {
            try (LoginThrottle.Turn unused = throttle.await(target.host())) {
                return login(target, hostKey, userKey);
            }
        });
    }

    private static Connection login(Target target, PublicKey hostKey, KeyPair userKey) throws IOException {
        LibraryConnection connection = new LibraryConnection(
                SocketPipe.connect(target.host(), target.port()),
                target.host(),
                new HostKeyVerifier() {
                    @Override
                    public boolean verify(String host, int port, PublicKey key) {
                        return Arrays.equals(
                                new Buffer.PlainBuffer().putPublicKey(key).getCompactData(),
                                new Buffer.PlainBuffer().putPublicKey(hostKey).getCompactData());
                    }

                    @Override
                    public List<String> findExistingAlgorithms(String host, int port) {
                        return List.of();
                    }
                },
                false);
        try {
            connection.client().authPublickey(target.user(), new KeyPairWrapper(userKey));
            return connection;
        } catch (IOException e) {
            connection.close();
            throw e;
        }
    }
}
