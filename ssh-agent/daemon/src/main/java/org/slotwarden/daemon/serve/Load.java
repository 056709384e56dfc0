package org.slotwarden.daemon.serve;

/** Counts the unanswered requests of all clients on one socket, disconnected clients included. Safe for any thread. */
final class Load {
    /** Requests up to this size are limited only in number, so that other clients' long requests cannot keep them out. */
    private static final int SHORT_BYTES = 4 << 10;

    private static final int MAX_LONG_BYTES = 1 << 20;
    /** More than a socket's client limit, so only clients that repeatedly ask and disconnect can reach this. */
    private static final int MAX_READINGS = 48;

    private int longBytes;
    private int readings;

    /** Whether there is room for a request. If so, the caller must later call {@link #release}. */
    synchronized boolean admit(int requestBytes) {
        if (requestBytes <= SHORT_BYTES) return true;
        if (longBytes + requestBytes > MAX_LONG_BYTES) return false;
        longBytes += requestBytes;
        return true;
    }

    synchronized void release(int requestBytes) {
        if (requestBytes > SHORT_BYTES) longBytes -= requestBytes;
    }

    synchronized boolean beginReading() {
        if (readings == MAX_READINGS) return false;
        readings++;
        return true;
    }

    synchronized void endReading() {
        readings--;
    }
}
