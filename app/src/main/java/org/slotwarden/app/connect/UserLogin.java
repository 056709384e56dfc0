package org.slotwarden.app.connect;

import com.hierynomus.sshj.userauth.agent.AgentProxy;
import com.hierynomus.sshj.userauth.agent.AuthAgent;
import com.hierynomus.sshj.userauth.agent.UnixSocketAgentConnection;
import java.io.IOException;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import net.schmizz.sshj.SSHClient;
import net.schmizz.sshj.userauth.UserAuthException;
import net.schmizz.sshj.userauth.method.AuthMethod;
import net.schmizz.sshj.userauth.method.AuthPublickey;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.text.Causes;

/** Logs in as ssh would: the host checked against known_hosts, the user by ssh-agent or a key file. */
public final class UserLogin implements Login {
    private static final List<String> DEFAULT_KEYS = List.of("id_ed25519", "id_ecdsa", "id_rsa");

    private final Path sshDirectory;
    private final @Nullable String agentSocket;
    private final Prompter prompter;
    private final KeyFiles keys;

    /** @param agentSocket SSH_AUTH_SOCK, if it is set */
    public UserLogin(Path home, @Nullable String agentSocket, Prompter prompter) {
        sshDirectory = home.resolve(".ssh");
        this.agentSocket = agentSocket;
        this.prompter = prompter;
        keys = new KeyFiles(prompter);
    }

    @Override
    public SSHClient open(Target target) throws IOException {
        List<Path> files = target.identityFile() != null
                ? List.of(Path.of(target.identityFile()))
                : DEFAULT_KEYS.stream()
                        .map(sshDirectory::resolve)
                        .filter(Files::exists)
                        .toList();
        // A passphrase is asked for only when the keys at hand are not enough.
        List<Path> locked =
                files.stream().filter(file -> keys.ready(file).isEmpty()).toList();
        SSHClient client = authenticate(target, files, true);
        for (Path file : locked) {
            if (client == null && keys.unlock(file)) client = authenticate(target, List.of(file), false);
        }
        if (client != null) return client;
        List<Path> unusable =
                files.stream().filter(file -> keys.ready(file).isEmpty()).toList();
        throw new RefusedException("no key was accepted for " + target.user()
                + (unusable.isEmpty() ? "" : "; " + unusable.get(0) + " is locked or is no private key")
                + ". Load one with ssh-add, or name one with -i");
    }

    @Override
    public void askAgain() {
        keys.forgetRefusals();
    }

    private @Nullable SSHClient authenticate(Target target, List<Path> files, boolean withAgent) throws IOException {
        SSHClient client = connect(target);
        List<AuthMethod> methods = new ArrayList<>();
        files.forEach(file -> keys.ready(file).ifPresent(key -> methods.add(new AuthPublickey(key))));
        try (AgentProxy agent = withAgent ? agent() : null) {
            // Servers allow few tries, so a key that was named goes first.
            if (agent != null)
                methods.addAll(target.identityFile() == null ? 0 : methods.size(), AuthAgent.fromIdentities(agent));
            client.auth(target.user(), methods);
            return client;
        } catch (IOException e) {
            SshClients.drop(client);
            if (e instanceof UserAuthException && !timedOut(e)) return null;
            if (Causes.of(e).contains("Too many authentication failures")) return null;
            throw e;
        }
    }

    private static boolean timedOut(@Nullable Throwable failure) {
        return failure != null
                && (failure instanceof TimeoutException
                        || failure instanceof SocketException
                        || timedOut(failure.getCause()));
    }

    private @Nullable AgentProxy agent() {
        try {
            return agentSocket == null ? null : new AgentProxy(new UnixSocketAgentConnection(agentSocket));
        } catch (IOException staleSocket) {
            return null;
        }
    }

    private SSHClient connect(Target target) throws IOException {
        List<Path> files = target.knownHostsFile() != null
                ? List.of(Path.of(target.knownHostsFile()))
                : List.of(sshDirectory.resolve("known_hosts"), Path.of("/etc/ssh/ssh_known_hosts"));
        for (int attempt = 0; ; attempt++) {
            KnownHosts hosts = new KnownHosts(target, files);
            try {
                return SshClients.connect(target, hosts);
            } catch (IOException e) {
                if (attempt > 1 || !hosts.askAndAdd(prompter)) throw e;
            }
        }
    }
}
