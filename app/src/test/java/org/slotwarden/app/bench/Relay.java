package org.slotwarden.app.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicLong;
import org.slotwarden.app.threads.Background;

/** Stands between the console and one node: it counts what passes, and can go silent or hang up. */
final class Relay {
    enum Health {
        WELL,
        STALLED,
        DROPPING
    }

    final AtomicLong bytes = new AtomicLong();
    volatile Health health = Health.WELL;
    private final ServerSocket listener = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());

    Relay(int port) throws IOException {
        Background.daemon("relay", () -> {
                    try {
                        while (true) {
                            Socket console = listener.accept();
                            Socket node = new Socket(InetAddress.getLoopbackAddress(), port);
                            Background.daemon("relay", () -> copy(console, node))
                                    .start();
                            Background.daemon("relay", () -> copy(node, console))
                                    .start();
                        }
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                })
                .start();
    }

    int port() {
        return listener.getLocalPort();
    }

    private void copy(Socket from, Socket to) {
        byte[] buffer = new byte[16 << 10];
        try (from;
                to) {
            to.setTcpNoDelay(true);
            for (int count; (count = from.getInputStream().read(buffer)) >= 0 && health != Health.DROPPING; ) {
                bytes.addAndGet(count);
                if (health == Health.WELL) to.getOutputStream().write(buffer, 0, count);
            }
        } catch (IOException e) {
            // The other direction has closed it.
        }
    }
}
