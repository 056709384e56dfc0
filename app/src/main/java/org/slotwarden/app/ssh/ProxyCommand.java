package org.slotwarden.app.ssh;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.regex.Pattern;
import net.schmizz.sshj.common.DisconnectReason;
import net.schmizz.sshj.transport.TransportException;
import org.jspecify.annotations.Nullable;

/** One ProxyCommand, for all the hosts that have it. It may log in somewhere by itself, and must not fail there once for each of them. */
final class ProxyCommand {
    private static final Pattern RUNS_SSH = Pattern.compile("(^|[\\s/])ssh\\s");

    interface Handshake {
        LibraryConnection over(Pipe carrier) throws IOException;
    }

    private final Object firstRun = new Object();
    private volatile boolean worked;
    private volatile @Nullable String refusal;

    LibraryConnection connect(HostConfig config, String command, Handshake handshake) throws IOException {
        if (!worked) {
            synchronized (firstRun) {
                if (!worked) return run(config, command, handshake);
            }
        }
        return run(config, command, handshake);
    }

    private LibraryConnection run(HostConfig config, String command, Handshake handshake) throws IOException {
        // No refusal of the node's: it keeps asking here, so one new try brings all of them back.
        if (refusal != null) throw new IOException(refusal);
        Pipe carrier = new ProcessPipe(List.of("sh", "-c", config.expand(command)), config.environment());
        try {
            LibraryConnection connection = handshake.over(carrier);
            worked = true;
            return connection;
        } catch (IOException e) {
            Pipe.Ending ending = carrier.ending();
            boolean silent = e instanceof SocketTimeoutException;
            // Only the host's key was at fault, so the command got through.
            if (e.getCause() instanceof TransportException failure
                    && failure.getDisconnectReason() == DisconnectReason.HOST_KEY_NOT_VERIFIABLE) worked = true;
            else if (Master.refused(ending))
                refusal =
                        "its ProxyCommand failed: " + ending.lastLine() + " It is tried again only when you reconnect";
            else if (silent && !worked && RUNS_SSH.matcher(command).find())
                refusal = "its ProxyCommand hangs, perhaps on a question. Use ProxyJump instead, and reconnect";
            if (refusal != null) throw new IOException(refusal, e);
            throw e instanceof RefusedException || ending.lastLine().isEmpty()
                    ? e
                    : new IOException("its ProxyCommand failed: " + ending.lastLine(), e);
        }
    }

    void forgetRefusal() {
        refusal = null;
    }
}
