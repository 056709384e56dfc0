package org.slotwarden.app.ssh;

import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The single login to a bastion, shared by all hosts behind it. Between retries, callers get the cached failure. */
final class SharedBastion {
    private static final long FIRST_RETRY_MILLIS = 500;
    private static final long MAX_RETRY_MILLIS = 30_000;

    interface Opener {
        Connection open() throws IOException;
    }

    private volatile @Nullable Connection connection;
    private volatile @Nullable IOException failure;
    private volatile boolean closed;
    private volatile long retryNanos = System.nanoTime();
    private volatile long retryMillis = FIRST_RETRY_MILLIS;

    synchronized Connection get(Opener opener) throws IOException {
        Connection open = current();
        if (open != null) return open;
        IOException last = failure;
        if (last instanceof RefusedException) throw last;
        if (System.nanoTime() - retryNanos < 0) throw last != null ? last : new IOException("the connection was lost");
        if (connection != null) connection.close();
        if (closed) throw new IOException("the console is closing");
        // Back off after a success too, so that a login that is dropped at once is not repeated for each node.
        if (System.nanoTime() - retryNanos > TimeUnit.MILLISECONDS.toNanos(2 * MAX_RETRY_MILLIS))
            retryMillis = FIRST_RETRY_MILLIS;
        try {
            open = opener.open();
        } catch (IOException e) {
            failure = e;
            throw e;
        } finally {
            retryNanos = System.nanoTime()
                    + TimeUnit.MILLISECONDS.toNanos(
                            retryMillis + ThreadLocalRandom.current().nextLong(retryMillis / 2));
            retryMillis = Math.min(MAX_RETRY_MILLIS, 2 * retryMillis);
        }
        connection = open;
        failure = null;
        if (closed) open.close();
        return open;
    }

    @Nullable
    Connection current() {
        Connection open = connection;
        return open != null && open.alive() ? open : null;
    }

    void forgetFailure() {
        failure = null;
        retryNanos = System.nanoTime();
        retryMillis = FIRST_RETRY_MILLIS;
    }

    void close() {
        closed = true;
        Connection open = connection;
        if (open != null) open.close();
    }
}
