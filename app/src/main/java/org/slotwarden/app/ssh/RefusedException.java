package org.slotwarden.app.ssh;

import java.io.IOException;

/** A failure that a retry would not fix, and might make worse by locking an account. */
public class RefusedException extends IOException {
    public RefusedException(String message) {
        super(message);
    }
}
