package org.slotwarden.daemon.serve;

/** The unanswered work of all the clients on one socket, those that have gone included. Safe for any thread. */
final class Load {
    /** Shorter requests are bounded by their number alone, so that nobody's long ones can keep them out. */
    private static final int SHORT_BYTES = 4 << 10;

    private static final int MAX_LONG_BYTES = 1 << 20;
    /** More than a socket has clients, so that only those who ask and leave, over and over, can reach it. */
    private static final int MAX_READINGS = 48;

    private int longBytes;
    private int readings;

    /** Whether there is room for a request. If so, it is to be released. */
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
