package org.slotwarden.daemon.node;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.WatchKey;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.kernel.CgroupMounts;
import org.slotwarden.core.kernel.Shell;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.protocol.text.Causes;

/**
 * Follows the charge and the limit of a slot's cgroup and of its shell's cgroup. An open file stays bound to its cgroup, so the
 * probe never reads the slot's next job.
 */
final class CgroupProbe implements Signals.Probe {
    /** Sets the watch on a cgroup. The key is null if the watch cannot be set, and polling then takes over. */
    interface Watcher {
        @Nullable
        WatchKey watch(CgroupProbe probe, Path directory);

        void closed(CgroupProbe probe, @Nullable WatchKey key);
    }

    final SlotCgroup cgroup;
    final Runnable listener;
    private final Path root;
    private final CgroupMounts mounts;
    private final Watcher watcher;
    private final FileChannel charge;
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(24);
    private final @Nullable FileChannel events;
    private @Nullable WatchKey key;
    private boolean closed;
    private @Nullable Shell shell;
    private volatile @Nullable CgroupProbe shellProbe;
    /** Whether a shell has memory that the slot's own charge leaves out. */
    private volatile boolean shellBeside;

    private CgroupProbe(Path root, CgroupMounts mounts, SlotCgroup cgroup, Runnable listener, Watcher watcher)
            throws IOException {
        this.root = root;
        this.mounts = mounts;
        this.cgroup = cgroup;
        this.listener = listener;
        this.watcher = watcher;
        charge = FileChannel.open(path(mounts.chargeFile(cgroup.path())));
        events = mounts.version() == 2 ? holdEvents() : null;
    }

    static CgroupProbe open(Path root, CgroupMounts mounts, SlotCgroup cgroup, Runnable listener, Watcher watcher)
            throws IOException {
        CgroupProbe probe = new CgroupProbe(root, mounts, cgroup, listener, watcher);
        probe.key = watcher.watch(probe, probe.path(mounts.memory() + cgroup.path()));
        return probe;
    }

    /** The kernel notifies only while the file has an inode in memory, so it is held open. */
    private @Nullable FileChannel holdEvents() {
        try {
            return FileChannel.open(path(mounts.memory() + cgroup.path() + "/memory.events"));
        } catch (IOException pollingCovers) {
            return null;
        }
    }

    private Path path(String absolute) {
        return root.resolve(absolute.substring(1));
    }

    /** Follows this shell from now on. Signals the listener on a change, since a new shell has HTCondor's limit. */
    synchronized void follow(@Nullable Shell next) {
        if (closed || Objects.equals(next, shell)) return;
        closeShell();
        shell = next;
        shellBeside = next != null && next.beside();
        try {
            if (next != null) shellProbe = open(root, mounts, next.cgroup(), listener, watcher);
        } catch (IOException e) {
            // The shell is gone, or we are out of file descriptors. The slot is then read in full each time.
        }
        listener.run();
    }

    @Override
    public long chargedBytes() {
        long bytes = ownChargedBytes();
        if (!shellBeside || bytes < 0) return bytes;
        CgroupProbe other = shellProbe;
        long shellBytes = other == null ? -1 : other.ownChargedBytes();
        return shellBytes < 0 ? -1 : bytes + shellBytes;
    }

    private long ownChargedBytes() {
        try {
            int count = charge.read(buffer.clear(), 0);
            long bytes = 0;
            for (int i = 0; i < count && buffer.get(i) >= '0'; i++) bytes = bytes * 10 + buffer.get(i) - '0';
            return bytes;
        } catch (IOException gone) {
            return -1;
        }
    }

    private void closeShell() {
        CgroupProbe other = shellProbe;
        shellProbe = null;
        if (other != null) other.close();
    }

    @Override
    public synchronized void close() {
        closed = true;
        closeShell();
        watcher.closed(this, key);
        try (charge) {
            if (events != null) events.close();
        } catch (IOException e) {
            Log.warn(Causes.of(e));
        }
    }
}
