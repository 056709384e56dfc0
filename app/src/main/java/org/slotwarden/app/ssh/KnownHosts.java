package org.slotwarden.app.ssh;

import static java.util.Objects.requireNonNullElse;

import com.hierynomus.sshj.userauth.certificate.Certificate;
import java.io.IOException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.PublicKey;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import net.schmizz.sshj.common.Buffer;
import net.schmizz.sshj.common.Factory;
import net.schmizz.sshj.common.KeyType;
import net.schmizz.sshj.common.SSHRuntimeException;
import net.schmizz.sshj.transport.verification.HostKeyVerifier;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.text.Causes;

/**
 * Checks one host's key as ssh would, and records why the key failed. sshj's own check would accept a revoked key that another line
 * trusts.
 */
final class KnownHosts implements HostKeyVerifier {
    private static final int HOST_CERTIFICATE = 2;

    private final HostConfig config;
    private final HostKeyFiles store;
    private final List<Path> userFiles;
    private final String bareName;
    private final String name;
    private final List<HostKeyFiles.Entry> entries;
    private final List<HostKeyFiles.Entry> withoutPort;
    private volatile @Nullable PublicKey unknownKey;
    private volatile @Nullable String refusal;
    private volatile boolean changed;

    KnownHosts(HostConfig config, HostKeyFiles store) throws IOException {
        this.config = config;
        this.store = store;
        String named = config.target().knownHostsFile();
        userFiles = named != null ? List.of(Path.of(named)) : config.files("userknownhostsfile");
        List<Path> files = named != null
                ? userFiles
                : Stream.concat(userFiles.stream(), config.files("globalknownhostsfile").stream())
                        .toList();
        String alias = config.get("hostkeyalias");
        bareName = requireNonNullElse(alias, config.hostName()).toLowerCase(Locale.ROOT);
        name = alias != null || config.port() == Target.SSH_PORT ? bareName : "[" + bareName + "]:" + config.port();
        entries = store.entries(files, name);
        // ssh falls back to the name without its port.
        boolean hasOwn = !marked("").isEmpty();
        withoutPort = name.equals(bareName)
                ? List.of()
                : store.entries(files, bareName).stream()
                        .filter(entry -> !hasOwn || !entry.marker().isEmpty())
                        .toList();
        withoutPort.stream().filter(entry -> !entry.marker().isEmpty()).forEach(entries::add);
    }

    private List<HostKeyFiles.Entry> marked(String marker) {
        return entries.stream().filter(entry -> entry.marker().equals(marker)).toList();
    }

    private boolean lists(String marker, byte[] blob) {
        String key = Base64.getEncoder().encodeToString(blob);
        return Stream.concat(entries.stream(), withoutPort.stream())
                .anyMatch(entry -> entry.marker().equals(marker)
                        && (entry.key().equals(key)
                                || (marker.equals("@revoked") && Identities.certifies(decoded(entry), blob))));
    }

    private static byte[] decoded(HostKeyFiles.Entry entry) {
        try {
            return Base64.getDecoder().decode(entry.key());
        } catch (IllegalArgumentException e) {
            return new byte[0];
        }
    }

    @Override
    public boolean verify(String host, int port, PublicKey offered) {
        Certificate<?> certificate = offered instanceof Certificate<?> signed ? signed : null;
        PublicKey key = certificate == null ? offered : certificate.getKey();
        if (lists("@revoked", blob(key)) || (certificate != null && lists("@revoked", certificate.getSignatureKey())))
            return refuse("its host key " + fingerprint(key)
                    + " is revoked, or its certificate's authority is; the host needs a new one");
        boolean vouched = certificate != null && lists("@cert-authority", certificate.getSignatureKey());
        String fault = certificate != null && vouched ? fault(certificate) : null;
        if ((vouched && fault == null) || lists("", blob(key))) return true;
        if (fault != null) return refuse("its host certificate is not valid: " + fault + ". Have it signed again");
        List<HostKeyFiles.Entry> listed = marked("");
        changed = !listed.isEmpty();
        if (changed && config.on("stricthostkeychecking", true))
            return refuse("its host key has changed, to " + fingerprint(key)
                    + ". If the host was reinstalled, run: ssh-keygen -f '"
                    + listed.get(0).file() + "' -R '" + name + "'");
        if (changed) return true;
        unknownKey = key;
        if (!Set.of("false", "accept-new").contains(strictness())) return false;
        try {
            add(key);
        } catch (IOException e) {
            // ssh also continues when it cannot save the key.
        }
        return true;
    }

    private String strictness() {
        return requireNonNullElse(config.get("stricthostkeychecking"), "ask");
    }

    private boolean refuse(String why) {
        refusal = why;
        return false;
    }

    private @Nullable String fault(Certificate<?> certificate) {
        if (certificate.getType() != HOST_CERTIFICATE
                || !certificate.getCritOptions().isEmpty()) return "it is not a host's";
        try {
            if (new Buffer.PlainBuffer(certificate.getSignature()).readString().matches("ssh-(rsa|dss)"))
                return "it is signed with SHA-1";
            return KeyType.CertUtils.verifyHostCertificate(blob(certificate), certificate, bareName);
        } catch (Buffer.BufferException | SSHRuntimeException e) {
            return Causes.of(e);
        }
    }

    @Override
    public List<String> findExistingAlgorithms(String host, int port) {
        if (!marked("@cert-authority").isEmpty()) {
            return Stream.concat(
                            Factory.Named.Util.getNames(Algorithms.CONFIG.getKeyAlgorithms()).stream()
                                    .filter(type -> type.contains("-cert-")),
                            types())
                    .toList();
        }
        return types().toList();
    }

    /** known_hosts lists an RSA key as "ssh-rsa", the SHA-1 algorithm's name, so substitute the SHA-2 names. */
    private Stream<String> types() {
        return Stream.concat(entries.stream(), withoutPort.stream())
                .filter(entry -> entry.marker().isEmpty())
                .flatMap(entry -> entry.type().equals("ssh-rsa")
                        ? Stream.of("rsa-sha2-512", "rsa-sha2-256")
                        : Stream.of(entry.type()));
    }

    /** Whether a changed key was let through by StrictHostKeyChecking. No password may go to such a host. */
    boolean changed() {
        return changed;
    }

    /**
     * Call after a failed connection. Throws if the host key was refused; returns true if the operator has now trusted an unknown
     * key. Prompting between connections keeps the server from timing out while the operator reads.
     */
    boolean askAndAdd(Prompter prompter) throws IOException {
        String why = refusal;
        PublicKey key = unknownKey;
        if (why != null) throw new RefusedException("refused: " + why);
        if (key == null || !Set.of("ask", "true").contains(strictness())) return false;
        String type = KeyType.fromKey(key).toString();
        String unknown = "its host key (" + type + " " + fingerprint(key) + ") is not in "
                + (userFiles.isEmpty() ? "known_hosts" : userFiles.get(0));
        if (strictness().equals("true"))
            throw new RefusedException(unknown + ", and StrictHostKeyChecking is on; add it there");
        if (!prompter.trustNewHost(config.target().name(), type, fingerprint(key)))
            throw new RefusedException(unknown + ", and was not accepted");
        add(key);
        entries.add(new HostKeyFiles.Entry(
                userFiles.isEmpty() ? Path.of("known_hosts") : userFiles.get(0),
                "",
                type,
                Base64.getEncoder().encodeToString(blob(key))));
        unknownKey = null;
        return true;
    }

    private void add(PublicKey key) throws IOException {
        if (!userFiles.isEmpty())
            store.add(
                    userFiles.get(0),
                    name,
                    config.on("hashknownhosts", false),
                    KeyType.fromKey(key).toString(),
                    Base64.getEncoder().encodeToString(blob(key)));
    }

    /** As ssh-keygen -l prints it. */
    private static String fingerprint(PublicKey key) {
        try {
            return "SHA256:"
                    + Base64.getEncoder()
                            .withoutPadding()
                            .encodeToString(MessageDigest.getInstance("SHA-256").digest(blob(key)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    static byte[] blob(PublicKey key) {
        return new Buffer.PlainBuffer().putPublicKey(key).getCompactData();
    }
}
