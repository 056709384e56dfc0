package org.slotwarden.app.ssh;

import java.io.IOException;

/** Gives an SSH connection on which the host is verified and the user is logged in. */
public interface Login extends AutoCloseable {
    Connection open(Target target) throws IOException;

    /** The same for a host that is used again and again, and may be a bastion too. Closing the connection keeps the login. */
    default Connection share(Target target) throws IOException {
        return open(target);
    }

    /** The operator wants another try, so what they declined to answer may be asked again. */
    default void askAgain() {}

    /** Ends the logins that connections share. */
    @Override
    default void close() {}
}
