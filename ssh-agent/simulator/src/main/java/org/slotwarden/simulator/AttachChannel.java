package org.slotwarden.simulator;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.sshd.common.io.IoInputStream;
import org.apache.sshd.common.io.IoOutputStream;
import org.apache.sshd.common.util.buffer.ByteArrayBuffer;
import org.apache.sshd.server.Environment;
import org.apache.sshd.server.ExitCallback;
import org.apache.sshd.server.channel.ChannelDataReceiver;
import org.apache.sshd.server.channel.ChannelSession;
import org.apache.sshd.server.channel.ChannelSessionAware;
import org.apache.sshd.server.command.AsyncCommand;
import org.jspecify.annotations.Nullable;
import org.slotwarden.daemon.serve.Peer;
import org.slotwarden.daemon.serve.Server;
import org.slotwarden.daemon.serve.Session;

/** Joins an SSH exec channel to a simulated node's agent, without a thread of its own. */
final class AttachChannel implements AsyncCommand, ChannelSessionAware {
    private final Server agent;
    private final Queue<byte[]> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicLong backlog = new AtomicLong();
    private final AtomicBoolean writing = new AtomicBoolean();
    private volatile @Nullable IoOutputStream out;
    private volatile @Nullable Session session;

    AttachChannel(Server agent) {
        this.agent = agent;
    }

    @Override
    public void setChannelSession(ChannelSession channel) {
        channel.setDataReceiver(new ChannelDataReceiver() {
            @Override
            public int data(ChannelSession from, byte[] bytes, int start, int length) {
                requireNonNull(session).received(bytes, start, length);
                return length;
            }

            @Override
            public void close() {}
        });
    }

    @Override
    public void start(ChannelSession channel, Environment environment) {
        session = agent.open(new Peer() {
            @Override
            public String user() {
                return "demo";
            }

            @Override
            public boolean admin() {
                return true;
            }

            @Override
            public void send(byte[] line) {
                backlog.addAndGet(line.length);
                waiting.add(line);
                write();
            }

            @Override
            public long backlogBytes() {
                return backlog.get();
            }

            @Override
            public void close() {
                channel.close(false);
            }
        });
    }

    /** The channel takes one write at a time. */
    private void write() {
        if (waiting.isEmpty() || !writing.compareAndSet(false, true)) return;
        ByteArrayBuffer batch = new ByteArrayBuffer();
        for (byte[] line; (line = waiting.poll()) != null; ) batch.putRawBytes(line);
        int bytes = batch.available();
        try {
            requireNonNull(out).writeBuffer(batch).addListener(written -> {
                if (backlog.getAndAdd(-bytes) > Session.BACKLOG_BYTES && session != null) session.drained();
                writing.set(false);
                write();
            });
        } catch (IOException closed) {
            waiting.clear();
        }
    }

    @Override
    public void destroy(ChannelSession channel) {
        if (session != null) session.closed();
    }

    @Override
    public void setIoOutputStream(IoOutputStream stream) {
        out = stream;
    }

    @Override
    public void setIoInputStream(IoInputStream stream) {}

    @Override
    public void setIoErrorStream(IoOutputStream stream) {}

    @Override
    public void setInputStream(InputStream stream) {}

    @Override
    public void setOutputStream(OutputStream stream) {}

    @Override
    public void setErrorStream(OutputStream stream) {}

    @Override
    public void setExitCallback(ExitCallback callback) {}
}
