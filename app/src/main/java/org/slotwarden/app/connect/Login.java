package org.slotwarden.app.connect;

import java.io.IOException;
import net.schmizz.sshj.SSHClient;

/** Gives an SSH connection on which the host is verified and the user is logged in. */
public interface Login {
    SSHClient open(Target target) throws IOException;

    /** The operator wants another try, so what they declined to answer may be asked again. */
    default void askAgain() {}
}
