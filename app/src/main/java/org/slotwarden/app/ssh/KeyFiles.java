package org.slotwarden.app.ssh;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import net.schmizz.sshj.SSHClient;
import net.schmizz.sshj.userauth.keyprovider.KeyProvider;
import net.schmizz.sshj.userauth.password.PasswordFinder;
import net.schmizz.sshj.userauth.password.Resource;
import org.jspecify.annotations.Nullable;

/** Private key files. A passphrase is asked for once for the whole fleet, and is not kept. */
final class KeyFiles {
    private static final int TRIES = 3;

    private final Map<Path, KeyProvider> open = new ConcurrentHashMap<>();
    private final Set<Path> declined = ConcurrentHashMap.newKeySet();
    private final Prompter prompter;

    KeyFiles(Prompter prompter) {
        this.prompter = prompter;
    }

    /** The key, if loading it needs no prompt. */
    Optional<KeyProvider> ready(Path file) {
        if (!open.containsKey(file)) load(file, () -> null);
        return Optional.ofNullable(open.get(file));
    }

    boolean mayAsk(Path file) {
        return !declined.contains(file);
    }

    synchronized void unlock(Path file) {
        for (int attempt = 0; attempt < TRIES && !open.containsKey(file) && !declined.contains(file); attempt++) {
            boolean again = attempt > 0;
            AtomicBoolean given = new AtomicBoolean();
            load(file, () -> {
                char[] passphrase = prompter.passphrase(file, again);
                given.set(passphrase != null);
                return passphrase;
            });
            if (!given.get()) declined.add(file);
        }
        if (!open.containsKey(file)) declined.add(file);
    }

    /** Allows prompting again for keys that the operator declined or failed to unlock. */
    void forgetRefusals() {
        declined.clear();
    }

    private void load(Path file, Supplier<char @Nullable []> passphrase) {
        try (SSHClient loader = new SSHClient(Algorithms.CONFIG)) {
            KeyProvider key = loader.loadKeys(file.toString(), new PasswordFinder() {
                @Override
                public char[] reqPassword(Resource<?> resource) {
                    char[] given = passphrase.get();
                    if (given == null) throw new CancellationException();
                    return given;
                }

                @Override
                public boolean shouldRetry(Resource<?> resource) {
                    return false;
                }
            });
            key.getPrivate();
            open.put(file, key);
        } catch (IOException | RuntimeException lockedOrNoKey) {
            // The caller reports which keys could not be used.
        }
    }
}
