package org.slotwarden.app.ssh;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slotwarden.app.threads.Deadline;

/** Limits how many logins run at once. */
public final class LoginThrottle {
    /** By default sshd drops logins beyond ten at once. */
    private static final int AT_ONE_SERVER = 8;

    /** Limits the console's CPU load. A login frees its permit after PLACE_MILLIS, so that stalled hosts do not delay others. */
    private static final int AT_ONCE = 12;

    private static final long PLACE_MILLIS = 500;

    /**
     * sshd reports success before it stops counting the login against MaxStartups. So a turn lasts until sshd's next message, or at
     * most this long.
     */
    static final long NEXT_MESSAGE_MILLIS = 10_000;

    private final Semaphore places = new Semaphore(AT_ONCE, true);
    private final Map<String, Semaphore> servers = new ConcurrentHashMap<>();

    /** A login in progress. Safe to close more than once. */
    public interface Turn extends AutoCloseable {
        @Override
        void close();
    }

    /** @param server identifies the first sshd that the login will reach */
    public Turn await(String server) {
        Runnable leaveServer = take(servers.computeIfAbsent(server, unused -> new Semaphore(AT_ONE_SERVER, true)));
        Runnable leavePlace = take(places);
        Deadline deadline = new Deadline(PLACE_MILLIS, leavePlace);
        return () -> {
            deadline.close();
            leavePlace.run();
            leaveServer.run();
        };
    }

    private static Runnable take(Semaphore permits) {
        permits.acquireUninterruptibly();
        AtomicBoolean held = new AtomicBoolean(true);
        return () -> {
            if (held.getAndSet(false)) permits.release();
        };
    }
}
