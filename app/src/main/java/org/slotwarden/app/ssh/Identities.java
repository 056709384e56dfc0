package org.slotwarden.app.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.hierynomus.sshj.userauth.agent.AgentProxy;
import com.hierynomus.sshj.userauth.agent.UnixSocketAgentConnection;
import com.hierynomus.sshj.userauth.certificate.Certificate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import net.schmizz.sshj.common.Buffer;
import net.schmizz.sshj.common.Factory;
import net.schmizz.sshj.signature.Signature;
import net.schmizz.sshj.userauth.keyprovider.KeyProvider;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.threads.Deadline;

/** The keys and certificates to offer one host, from ssh-agent and from files. */
final class Identities {
    private static final long AGENT_MILLIS = 60_000;

    private final KeyFiles keys;
    private final @Nullable String agentSocket;
    private final List<byte[]> inAgent = new ArrayList<>();
    private final List<byte[]> certificates = new ArrayList<>();
    private final Map<String, KeyAuth> offers = new LinkedHashMap<>();
    private final Set<Path> locked = new CopyOnWriteArraySet<>();
    private boolean beyondUs;

    Identities(HostConfig config, KeyFiles keys) {

        this.keys = keys;
        String named = config.values()
                .getOrDefault("identityagent", List.of("SSH_AUTH_SOCK"))
                .get(0);
        agentSocket = named.equals("none")
                ? null
                : named.matches("SSH_AUTH_SOCK|\\$\\w+")
                        ? config.environment().get(named.replace("$", ""))
                        : config.expand(named);
        beyondUs = config.get("pkcs11provider") != null;
        try {
            if (agentSocket != null)
                withAgent(AgentProxy::getIdentities).forEach(identity -> inAgent.add(identity.getKeyBlob()));
        } catch (IOException staleSocket) {
            // Fall back to the key files.
        } catch (RuntimeException unknownKind) {
            beyondUs = true;
        }
        // Servers allow few tries, so keys that were named go first.
        List<Path> files = config.files("identityfile");
        Predicate<Path> standard = file -> file.toString().matches(".*/\\.ssh/id_(rsa|dsa|xmss|(ecdsa|ed25519)(_sk)?)")
                && !file.toString().equals(config.target().identityFile());
        Stream.concat(
                        config.files("certificatefile").stream(),
                        files.stream()
                                .flatMap(file -> Stream.of(Path.of(file + "-cert.pub"), file))
                                .filter(file -> file.toString().endsWith(".pub")))
                .map(Identities::readPublicBlob)
                .filter(blob -> blob != null && KeyAuth.type(blob).contains("-cert-"))
                .forEach(certificates::add);
        files.stream()
                .filter(file -> !standard.test(file) || agentHolds(publicHalf(file)))
                .forEach(this::offer);
        if (!config.on("identitiesonly", false)) inAgent.forEach(blob -> offerWithCertificates(blob, fromAgent(blob)));
        files.stream().filter(standard).forEach(this::offer);
    }

    private static byte @Nullable [] publicHalf(Path file) {
        return readPublicBlob(Path.of(file.toString().replaceFirst("(\\.pub)?$", ".pub")));
    }

    private boolean agentHolds(byte @Nullable [] blob) {
        return inAgent.stream().anyMatch(other -> Arrays.equals(other, blob));
    }

    private void offer(Path file) {
        if (!Files.exists(file) && !Files.exists(Path.of(file + ".pub"))) return;
        byte[] blob = publicHalf(file);
        boolean held = agentHolds(blob);
        if (!held && file.toString().endsWith(".pub")) return;
        if (!held
                && (blob != null
                        ? KeyAuth.type(blob).startsWith("sk-")
                        : file.toString().endsWith("_sk"))) {
            beyondUs = true;
            return;
        }
        byte[] own = held ? blob : keys.ready(file).flatMap(Identities::blobOf).orElse(blob);
        if (own == null) {
            locked.add(file);
            return;
        }
        offerWithCertificates(own, held ? fromAgent(own) : data -> sign(file, own, data));
    }

    private void offerWithCertificates(byte[] key, KeyAuth.Signer signer) {
        certificates.stream()
                .filter(certificate -> certifies(certificate, key))
                .forEach(certificate -> offer(certificate, signer));
        inAgent.stream()
                .filter(certificate -> certifies(certificate, key))
                .forEach(certificate -> offer(certificate, fromAgent(certificate)));
        offer(key, signer);
    }

    private void offer(byte[] blob, KeyAuth.Signer signer) {
        if (!KeyAuth.type(blob).startsWith("ssh-dss"))
            offers.putIfAbsent(Base64.getEncoder().encodeToString(blob), new KeyAuth(blob, signer));
    }

    private static Optional<byte[]> blobOf(KeyProvider key) {
        try {
            PublicKey own = key.getPublic();
            return Optional.of(KnownHosts.blob(own instanceof Certificate<?> certificate ? certificate.getKey() : own));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    static boolean certifies(byte[] certificate, byte[] key) {
        try {
            return KeyAuth.type(certificate).contains("-cert-")
                    && new Buffer.PlainBuffer(certificate).readPublicKey() instanceof Certificate<?> read
                    && Arrays.equals(KnownHosts.blob(read.getKey()), key);
        } catch (Buffer.BufferException | RuntimeException unknownKind) {
            return false;
        }
    }

    private static byte @Nullable [] readPublicBlob(Path file) {
        try {
            String[] words = new String(Files.readAllBytes(file), UTF_8).strip().split("\\s+", 3);
            return words.length < 2 ? null : Base64.getDecoder().decode(words[1]);
        } catch (IOException | IllegalArgumentException absent) {
            return null;
        }
    }

    private byte[] sign(Path file, byte[] blob, byte[] data) throws IOException {
        KeyProvider key = keys.ready(file).orElse(null);
        if (key == null) {
            locked.add(file);
            throw new IOException(file + " is locked");
        }
        String algorithm = KeyAuth.algorithm(KeyAuth.type(blob));
        Signature signature = Factory.Named.Util.create(Algorithms.CONFIG.getKeyAlgorithms(), algorithm)
                .newSignature();
        signature.initSign(key.getPrivate());
        signature.update(data);
        return new Buffer.PlainBuffer()
                .putString(algorithm)
                .putString(signature.encode(signature.sign()))
                .getCompactData();
    }

    private KeyAuth.Signer fromAgent(byte[] blob) {
        return data -> withAgent(agent -> agent.sign(
                blob, data, KeyAuth.type(blob).startsWith("ssh-rsa") ? AgentProxy.SSH_AGENT_RSA_SHA2_512 : 0));
    }

    private interface AgentCall<T> {
        T on(AgentProxy agent) throws IOException;
    }

    private <T> T withAgent(AgentCall<T> call) throws IOException {
        try (AgentProxy agent = new AgentProxy(new UnixSocketAgentConnection(requireNonNull(agentSocket)));
                Deadline unused = new Deadline(AGENT_MILLIS, () -> abandon(agent))) {
            return call.on(agent);
        }
    }

    private static void abandon(AgentProxy agent) {
        try {
            agent.close();
        } catch (IOException e) {
            // The connection to ssh-agent is closed anyway.
        }
    }

    Collection<KeyAuth> offers() {
        return offers.values();
    }

    /** Key files that need a passphrase, where the server either accepts the public key or could not be asked. */
    Set<Path> locked() {
        return locked;
    }

    /** Whether there is a key that only ssh itself can use, such as one in hardware. */
    boolean beyondUs() {
        return beyondUs;
    }
}
