package org.slotwarden.app.connect;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Asks the operator. Calls come from connecting threads, and block them. */
public interface Prompter {
    /** Whether to trust a host that known_hosts does not have. */
    boolean trustNewHost(Target target, String keyType, String fingerprint);

    /** Null if the operator declines. */
    char @Nullable [] passphrase(Path keyFile, boolean again);
}
