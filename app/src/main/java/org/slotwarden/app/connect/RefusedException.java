package org.slotwarden.app.connect;

import java.io.IOException;

/** A failure that trying again would not mend, and might make worse by locking an account. */
public final class RefusedException extends IOException {
    RefusedException(String message) {
        super(message);
    }
}
