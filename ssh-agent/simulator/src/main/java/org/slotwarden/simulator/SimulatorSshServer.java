package org.slotwarden.simulator;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PublicKey;
import java.util.List;
import java.util.Map;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.apache.sshd.server.SshServer;
import org.slotwarden.daemon.serve.Server;
import org.slotwarden.protocol.wire.Wire;

/** One SSH server on loopback for all simulated nodes: the user name picks the node. Its keys live in memory only. */
public final class SimulatorSshServer implements AutoCloseable {
    public static final String ADDRESS = "127.0.0.1";

    private final SshServer server = SshServer.setUpDefaultServer();
    private final KeyPair hostKey = newKey();
    private final KeyPair userKey = newKey();

    public SimulatorSshServer(Map<String, Server> agents) throws IOException {
        server.setHost(ADDRESS);
        server.setKeyPairProvider(session -> List.of(hostKey));
        server.setPublickeyAuthenticator(
                (user, key, session) -> agents.containsKey(user) && KeyUtils.compareKeys(key, userKey.getPublic()));
        server.setCommandFactory((channel, command) -> {
            if (!command.equals(Wire.ATTACH_COMMAND))
                throw new IOException("a simulated node runs nothing but " + Wire.ATTACH_COMMAND);
            return new AttachChannel(
                    requireNonNull(agents.get(channel.getSession().getUsername())));
        });
        server.start();
    }

    public int port() {
        return server.getPort();
    }

    public PublicKey hostKey() {
        return hostKey.getPublic();
    }

    public KeyPair userKey() {
        return userKey;
    }

    private static KeyPair newKey() throws IOException {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(256);
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        server.stop(true);
    }
}
