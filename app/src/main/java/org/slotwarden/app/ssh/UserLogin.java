package org.slotwarden.app.ssh;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.text.Causes;

/**
 * Logs in as the operator's own ssh would. Uses sshj where possible, since a thousand ssh processes would be heavy, and otherwise
 * the system's ssh.
 */
public final class UserLogin implements Login {
    private static final String BY_SSH = "ssh ";
    private static final int MAX_HOPS = 8;
    private static final int MAX_RECONNECTS = 8;

    private final Prompter prompter;
    private final SshConfigs configs;
    private final KeyFiles keys;
    private final Kerberos kerberos;
    private final Challenges challenges;
    private final HostKeyFiles hostKeys = new HostKeyFiles();
    private final LoginThrottle throttle = new LoginThrottle();
    private final Map<String, SharedBastion> bastions = new ConcurrentHashMap<>();

    private final Map<String, ProxyCommand> proxies = new ConcurrentHashMap<>();

    /** @param environment the operator's, for SSH_AUTH_SOCK and the programs that are run */
    public UserLogin(Path home, Map<String, String> environment, Prompter prompter) {
        this.prompter = prompter;
        configs = new SshConfigs(home, environment);
        keys = new KeyFiles(prompter);
        kerberos = new Kerberos(environment);
        challenges = new Challenges(prompter);
    }

    @Override
    public Connection open(Target target) throws IOException {
        HostConfig config = configs.of(target);
        return bastions.containsKey(config.key()) || bastions.containsKey(BY_SSH + config.key())
                ? share(target)
                : logIn(config, false, false);
    }

    @Override
    public Connection share(Target target) throws IOException {
        return new ConnectionShare(shared(configs.of(target), false));
    }

    @Override
    public void askAgain() {
        configs.forget();
        keys.forgetRefusals();
        kerberos.forget();
        challenges.askAgain();
        proxies.values().forEach(ProxyCommand::forgetRefusal);
        bastions.values().forEach(SharedBastion::forgetFailure);
    }

    @Override
    public void close() {
        bastions.values().forEach(SharedBastion::close);
    }

    /** @param bySsh whether the system's ssh will tunnel through this connection, which must then be an ssh control master */
    private Connection shared(HostConfig config, boolean bySsh) throws IOException {
        boolean master = config.get("controlpath") != null
                && (config.on("controlmaster", false) || SystemConnection.hasMaster(config));
        String key = BY_SSH + config.key();
        SharedBastion plain = bastions.get(config.key());
        Connection open = plain == null ? null : plain.current();
        if (open != null && (!bySsh || open instanceof SystemConnection)) return open;
        boolean system = bySsh || master || mayNeedSsh(config) || bastions.containsKey(key);
        return bastions.computeIfAbsent(system ? key : config.key(), unused -> new SharedBastion())
                .get(() -> logIn(config, true, system));
    }

    /** Predicts that only the system's ssh can log in, which avoids a second login at the bastion. */
    private boolean mayNeedSsh(HostConfig config) {
        String tickets = config.on("gssapiauthentication", false) ? kerberos.cache() : null;
        return (tickets != null && !tickets.startsWith("FILE:"))
                || config.get("pkcs11provider") != null
                || config.files("identityfile").stream()
                        .anyMatch(file -> file.toString().endsWith("_sk") && Files.exists(file));
    }

    private @Nullable Connection bastion(HostConfig config, boolean bySsh) throws IOException {
        Target via = config.via();
        if (via == null) return null;
        try {
            int hops = 0;
            for (Target hop = via; hop != null; hop = configs.of(hop).via())
                if (++hops > MAX_HOPS)
                    throw new IOException("its ProxyJump goes in a circle; give the bastion itself ProxyJump none");
            return shared(configs.of(via), bySsh);
        } catch (IOException e) {
            // Not a RefusedException: the bastion failed, not the node. Nodes retry, so one reconnect restores all.
            throw new IOException("bastion " + via.name() + ": " + Causes.of(e), e);
        }
    }

    private Connection logIn(HostConfig config, boolean shared, boolean bySsh) throws IOException {
        if (bySsh || config.onlySshCanConnect()) return bySsh(config, shared);
        Connection bastion = bastion(config, mayNeedSsh(config));
        KnownHosts hosts = new KnownHosts(config, hostKeys);
        // Check that the host is up before prompting, or a typed code would be wasted. A key exchange rings no phone.
        if (challenges.waitsForPerson(config) && (bastion != null || config.get("proxycommand") == null)) {
            try (LoginThrottle.Turn unused = throttle.await(server(config))) {
                connect(config, bastion, hosts, false).close();
            } catch (IOException e) {
                if (!hosts.askAndAdd(prompter)) throw e;
            }
        }
        try (Challenges.Attempt attempt = challenges.begin(config, shared)) {
            for (int round = 0; ; round++) {
                if (round == MAX_RECONNECTS)
                    throw new RefusedException("the login does not get anywhere; try ssh "
                            + config.target().host() + " in a terminal");
                Identities identities;
                LibraryConnection connection = null;
                Authenticator.Outcome outcome;
                try (LoginThrottle.Turn turn = throttle.await(server(config))) {
                    identities = new Identities(config, keys);
                    connection = connect(config, bastion, hosts, shared);
                    outcome = new Authenticator(connection, config, identities, kerberos, keys, attempt)
                            .run(!hosts.changed() && !config.on("batchmode", false), turn::close);
                    if (outcome == Authenticator.Outcome.LOGGED_IN)
                        connection.awaitAnswer(LoginThrottle.NEXT_MESSAGE_MILLIS);
                } catch (IOException | RuntimeException e) {
                    if (connection != null) connection.close();
                    else if (hosts.askAndAdd(prompter)) continue;
                    throw e;
                }
                if (outcome == Authenticator.Outcome.LOGGED_IN) {
                    attempt.loggedIn();
                    return connection;
                }
                connection.close();
                if (outcome == Authenticator.Outcome.USE_SSH) return handOver(config, shared, attempt);
                identities.locked().stream().filter(keys::mayAsk).findFirst().ifPresent(keys::unlock);
            }
        }
    }

    private static String server(HostConfig config) {
        String proxy = config.via() == null ? config.get("proxycommand") : null;
        return proxy != null ? proxy : config.hostName() + ":" + config.port();
    }

    private LibraryConnection connect(HostConfig config, @Nullable Connection bastion, KnownHosts hosts, boolean shared)
            throws IOException {
        String proxy = bastion == null ? config.get("proxycommand") : null;
        ProxyCommand.Handshake handshake = carrier -> new LibraryConnection(carrier, config.hostName(), hosts, shared);
        if (proxy != null)
            return proxies.computeIfAbsent(proxy, unused -> new ProxyCommand()).connect(config, proxy, handshake);
        Pipe carrier = bastion != null
                ? bastion.tunnel(config.hostName(), config.port())
                : SocketPipe.connect(config.hostName(), config.port());
        try {
            return handshake.over(carrier);
        } catch (IOException e) {
            // Through the system's ssh, a tunnel fails only once it is read.
            String said = carrier.ending().errors().lines().findFirst().orElse("");
            throw e instanceof RefusedException || said.isEmpty()
                    ? e
                    : new IOException(
                            "the bastion cannot reach " + config.hostName() + " on port " + config.port() + ": " + said,
                            e);
        }
    }

    /** Switches to the system's ssh. Answers given in advance are reused, except through a bastion, which may prompt first. */
    private Connection handOver(HostConfig config, boolean shared, Challenges.Attempt attempt) throws IOException {
        if (config.via() == null) return start(config, null, attempt);
        attempt.close();
        return bySsh(config, shared);
    }

    private Connection bySsh(HostConfig config, boolean shared) throws IOException {
        if (SystemConnection.hasMaster(config)) return start(config, null, null);
        SystemConnection bastion = (SystemConnection) bastion(config, true);
        try (Challenges.Attempt attempt = challenges.begin(config, shared)) {
            return start(config, bastion, attempt);
        }
    }

    private Connection start(
            HostConfig config, @Nullable SystemConnection bastion, Challenges.@Nullable Attempt attempt)
            throws IOException {
        if (attempt == null || SystemConnection.hasMaster(config))
            return new SystemConnection(requireNonNull(config.get("controlpath")), config.environment(), null);
        LoginThrottle.Turn turn = throttle.await(server(config));
        Master master = null;
        try {
            master = new Master(config, bastion);
            master.awaitLogin(config, prompter, attempt, turn::close);
            attempt.loggedIn();
        } catch (IOException | RuntimeException e) {
            if (master != null) master.close();
            turn.close();
            throw e;
        }
        master.afterNextMessage(LoginThrottle.NEXT_MESSAGE_MILLIS, turn::close);
        return new SystemConnection(master.socket(), config.environment(), master);
    }
}
