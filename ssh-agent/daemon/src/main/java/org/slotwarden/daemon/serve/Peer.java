package org.slotwarden.daemon.serve;

/** One client's connection, as the server sees it. No call blocks. */
public interface Peer {
    /** The user at the other end, as the operating system gives it. */
    String user();

    boolean admin();

    void send(byte[] line);

    /** What has been sent and the client has not yet taken. */
    long backlogBytes();

    /** Closes after a last try to deliver the backlog. */
    void close();
}
