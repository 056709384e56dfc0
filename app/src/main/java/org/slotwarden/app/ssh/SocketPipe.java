package org.slotwarden.app.ssh;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import org.slotwarden.protocol.text.Causes;

/** A TCP connection. */
public record SocketPipe(Socket socket, InputStream in, OutputStream out) implements Pipe {
    private static final int CONNECT_SECONDS = 15;

    /** Tries each of the host's addresses. */
    public static Pipe connect(String host, int port) throws IOException {
        IOException failure = null;
        try {
            for (InetAddress address : InetAddress.getAllByName(host)) {
                Socket socket = new Socket(java.net.Proxy.NO_PROXY);
                try {
                    socket.connect(new InetSocketAddress(address, port), CONNECT_SECONDS * 1000);
                    socket.setTcpNoDelay(true);
                    return new SocketPipe(socket, socket.getInputStream(), socket.getOutputStream());
                } catch (IOException e) {
                    socket.close();
                    failure = e;
                }
            }
        } catch (UnknownHostException e) {
            throw new IOException(
                    "no address is known for " + host
                            + "; check the name, or give it a HostName or ProxyJump in ~/.ssh/config",
                    e);
        }
        throw new IOException(
                failure instanceof ConnectException
                        ? Causes.of(failure) + " on port " + port + "; see that sshd runs there"
                        : "no answer on port " + port + "; the host is down, or needs a bastion (ProxyJump, or -J)",
                failure);
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            // The socket is closed anyway.
        }
    }
}
