package net.schmizz.sshj.transport;

import java.io.IOException;
import java.io.InputStream;

/**
 * Takes the place of sshj's class of this name, which keeps a buffer of 256 KiB for each connection and has no setting for that.
 * The console's jar comes first on the class path. If it did not, connections would only take more memory.
 */
public final class Reader extends Thread {
    private static final int BUFFER_BYTES = 4096;

    private final TransportImpl transport;

    public Reader(TransportImpl transport) {
        super("ssh-reader");
        this.transport = transport;
        setDaemon(true);
    }

    /** The decoder collects the pieces of a packet by itself. sshj interrupts this thread when the transport has been closed. */
    @Override
    public void run() {
        InputStream in = transport.getConnInfo().in;
        byte[] buffer = new byte[BUFFER_BYTES];
        try {
            for (int wanted = 1; !isInterrupted(); ) {
                int count = in.read(buffer, 0, Math.min(wanted, buffer.length));
                if (count < 0) throw new TransportException("the other end closed the connection");
                wanted = transport.getDecoder().received(buffer, count);
            }
        } catch (IOException | RuntimeException e) {
            if (!isInterrupted()) transport.die(e);
        }
    }
}
