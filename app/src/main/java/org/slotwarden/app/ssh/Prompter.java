package org.slotwarden.app.ssh;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prompts the operator. Called by many connecting threads at once; each call blocks until answered. */
public interface Prompter {
    /** @param secret whether the answer is hidden as it is typed */
    record Question(String text, boolean secret) {}

    /**
     * A server's prompt during a login. If there are no questions, the operator only confirms that the login may go on.
     *
     * @param again whether the connection was lost, and a new login waits for the answers
     */
    record Challenge(String login, String instruction, List<Question> questions, boolean again) {}

    /** Whether to trust a host that known_hosts does not have. */
    boolean trustNewHost(String host, String keyType, String fingerprint);

    /** Null if the operator declines. */
    char @Nullable [] passphrase(Path keyFile, boolean again);

    /** An answer for each question, or null if the operator declines. */
    @Nullable
    List<String> answer(Challenge challenge);
}
