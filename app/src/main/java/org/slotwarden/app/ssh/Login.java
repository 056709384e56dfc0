package org.slotwarden.app.ssh;

import java.io.IOException;

/** Gives an SSH connection on which the host is verified and the user is logged in. */
public interface Login extends AutoCloseable {
    Connection open(Target target) throws IOException;

    /** Like {@link #open}, for a host that is used repeatedly and may also be a bastion. Closing the result keeps the login. */
    default Connection share(Target target) throws IOException {
        return open(target);
    }

    /** Called when the operator asks for a retry: allows declined prompts to be shown again. */
    default void askAgain() {}

    /** Ends the logins that connections share. */
    @Override
    default void close() {}
}
