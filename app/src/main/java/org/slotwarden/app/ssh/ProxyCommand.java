package org.slotwarden.app.ssh;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.regex.Pattern;
import net.schmizz.sshj.common.DisconnectReason;
import net.schmizz.sshj.transport.TransportException;
import org.jspecify.annotations.Nullable;

/**
 * One ProxyCommand, shared by all hosts that use it. The command may log in somewhere itself, and a failed login there must not be
 * repeated for every host.
 */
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
        // Not a RefusedException: the proxy failed, not the node. Nodes keep retrying, so one reconnect restores all.
        if (refusal != null) throw new IOException(refusal);
        Pipe carrier = new ProcessPipe(List.of("sh", "-c", config.expand(command)), config.environment());
        try {
            LibraryConnection connection = handshake.over(carrier);
            worked = true;
            return connection;
        } catch (IOException e) {
            Pipe.Ending ending = carrier.ending();
            boolean silent = e instanceof SocketTimeoutException;
            // Only the host key was rejected, so the command itself works.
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
