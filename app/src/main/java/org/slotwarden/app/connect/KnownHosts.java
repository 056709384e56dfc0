package org.slotwarden.app.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.hierynomus.sshj.userauth.certificate.Certificate;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import net.schmizz.sshj.common.Buffer;
import net.schmizz.sshj.common.KeyType;
import net.schmizz.sshj.transport.verification.HostKeyVerifier;
import net.schmizz.sshj.transport.verification.OpenSSHKnownHosts;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.text.Causes;

/** Checks one connection's host key against OpenSSH's known_hosts files, and remembers why it did not pass. */
final class KnownHosts implements HostKeyVerifier {
    private final Target target;
    private final List<Path> files;
    private final OpenSSHKnownHosts known;
    private volatile @Nullable PublicKey unknownKey;
    private volatile @Nullable String refusal;

    /** @param files the first gets new hosts */
    KnownHosts(Target target, List<Path> files) throws IOException {
        this.target = target;
        this.files = files;
        StringBuilder text = new StringBuilder();
        for (Path file : files)
            if (Files.exists(file))
                text.append(new String(Files.readAllBytes(file), UTF_8)).append('\n');
        known = new OpenSSHKnownHosts(new StringReader(text.toString()));
    }

    private String entryName() {
        return target.port() == Target.SSH_PORT ? target.host() : "[" + target.host() + "]:" + target.port();
    }

    @Override
    public boolean verify(String host, int port, PublicKey key) {
        boolean listed = false;
        try {
            for (OpenSSHKnownHosts.KnownHostEntry entry : known.entries()) {
                if (!entry.appliesTo(entryName())) continue;
                String line = entry.getLine();
                listed |= !line.startsWith("@");
                // sshj would accept a revoked key that another line trusts.
                if (line.startsWith("@revoked") && keysOf(key).contains(line.split(" ", -1)[3]))
                    refusal = "its host key " + fingerprint(key) + " is revoked";
            }
        } catch (IOException e) {
            refusal = "known_hosts cannot be read: " + Causes.of(e);
        }
        if (refusal != null) return false;
        if (known.verify(target.host(), port, key)) return true;
        if (listed) {
            refusal = "its host key has changed, to " + fingerprint(key)
                    + ". If the node was reinstalled, run: ssh-keygen -f '" + files.get(0) + "' -R '" + entryName()
                    + "'";
        } else {
            unknownKey = key;
        }
        return false;
    }

    @Override
    public List<String> findExistingAlgorithms(String host, int port) {
        List<String> types = new ArrayList<>(known.findExistingAlgorithms(target.host(), port));
        // An RSA key is listed under its SHA-1 name, which servers no longer sign with.
        if (types.contains("ssh-rsa")) types.addAll(0, List.of("rsa-sha2-512", "rsa-sha2-256"));
        return types;
    }

    /**
     * After a failed connection: throws the reason if it was the key, and otherwise tells whether the operator has
     * now trusted it. Asking between two connections keeps the server from timing out while they read.
     */
    boolean askAndAdd(Prompter prompter) throws IOException {
        String why = refusal;
        PublicKey key = unknownKey;
        if (why != null) throw new RefusedException("refused: " + why);
        if (key == null) return false;
        String type = KeyType.fromKey(key).toString();
        if (!prompter.trustNewHost(target, type, fingerprint(key))) {
            throw new RefusedException("its host key (" + type + " " + fingerprint(key) + ") is not in " + files.get(0)
                    + ", and was not accepted");
        }
        add(files.get(0), entryName() + " " + type + " " + encode(blob(key)) + "\n");
        return true;
    }

    private static synchronized void add(Path file, String line) throws IOException {
        Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
        byte[] old = Files.exists(file) ? Files.readAllBytes(file) : new byte[0];
        Files.writeString(
                file,
                old.length == 0 || old[old.length - 1] == '\n' ? line : "\n" + line,
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }

    /** A certificate is revoked with its own key, or with its authority's. */
    private static List<String> keysOf(PublicKey key) {
        return key instanceof Certificate<?> certificate
                ? List.of(encode(blob(certificate.getKey())), encode(certificate.getSignatureKey()))
                : List.of(encode(blob(key)));
    }

    /** As ssh-keygen -l prints it. */
    private static String fingerprint(PublicKey key) {
        try {
            return "SHA256:"
                    + encode(MessageDigest.getInstance("SHA-256").digest(blob(key)))
                            .replace("=", "");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static byte[] blob(PublicKey key) {
        return new Buffer.PlainBuffer().putPublicKey(key).getCompactData();
    }

    private static String encode(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }
}
