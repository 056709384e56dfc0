package org.slotwarden.daemon.notify;

import java.io.IOException;

/** Gets a message to a person. It may block for a bounded time. */
public interface MessageSender {
    void send(Message message) throws IOException;
}
