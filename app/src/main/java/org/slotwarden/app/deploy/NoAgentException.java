package org.slotwarden.app.deploy;

import java.io.IOException;

/** A node has no agent installed, and no temporary agent could be run there. */
public final class NoAgentException extends IOException {
    private final boolean needsJava;

    public NoAgentException(String detail, boolean needsJava) {
        super("slotwarden-agent is not installed on this node" + (detail.isEmpty() ? "" : ", and " + detail));
        this.needsJava = needsJava;
    }

    public boolean needsJava() {
        return needsJava;
    }
}
