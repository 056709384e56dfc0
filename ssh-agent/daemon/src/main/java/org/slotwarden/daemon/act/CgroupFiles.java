package org.slotwarden.daemon.act;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.BooleanSupplier;
import org.slotwarden.core.kernel.FileSampleSource;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.protocol.text.Causes;

/** Writes a slot's control files, and never those of the next job that gets the same path. */
final class CgroupFiles {
    private static final long WATCH_MILLIS = 20;

    private final Path root;
    private final FileSampleSource source;

    CgroupFiles(Path root, FileSampleSource source) {
        this.root = root;
        this.source = source;
    }

    Path memory(SlotCgroup cgroup) {
        return root.resolve((source.mounts().memory() + cgroup.path()).substring(1));
    }

    Path freezer(SlotCgroup cgroup) throws IOException {
        String mount = source.mounts().freezer();
        if (mount == null) throw new IOException("this node has no freezer cgroup");
        return root.resolve((mount + cgroup.path()).substring(1));
    }

    boolean present(SlotCgroup cgroup) {
        try {
            return inode(memory(cgroup)) == cgroup.inode();
        } catch (IOException gone) {
            return false;
        }
    }

    static long inode(Path directory) throws IOException {
        return (long) Files.getAttribute(directory, "unix:ino");
    }

    void write(SlotCgroup cgroup, String file, String value) throws IOException {
        write(cgroup, memory(cgroup).resolve(file), value);
    }

    /** An open file stays bound to its cgroup, so checking the inode after opening leaves no race. */
    void write(SlotCgroup cgroup, Path file, String value) throws IOException {
        try (FileChannel channel = open(cgroup, file)) {
            channel.write(ByteBuffer.wrap(value.getBytes(UTF_8)));
        }
    }

    /** Cuts a long write short once {@code enough} is true: closing the file signals the writer, and the kernel returns. */
    void writeUntil(SlotCgroup cgroup, String file, String value, BooleanSupplier enough) throws IOException {
        try (FileChannel channel = open(cgroup, memory(cgroup).resolve(file))) {
            Thread closer = new Thread(() -> closeWhen(channel, enough), "write-watch");
            closer.setDaemon(true);
            closer.start();
            channel.write(ByteBuffer.wrap(value.getBytes(UTF_8)));
        } catch (ClosedChannelException e) {
            if (!enough.getAsBoolean()) throw e;
        }
    }

    private static void closeWhen(FileChannel channel, BooleanSupplier enough) {
        try {
            while (channel.isOpen() && !enough.getAsBoolean()) Thread.sleep(WATCH_MILLIS);
            channel.close();
        } catch (IOException | InterruptedException e) {
            Log.warn("cannot end a write early: " + Causes.of(e));
        }
    }

    private FileChannel open(SlotCgroup cgroup, Path file) throws IOException {
        FileChannel channel = FileChannel.open(
                file, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING, LinkOption.NOFOLLOW_LINKS);
        if (present(cgroup)) return channel;
        channel.close();
        throw new NoSuchFileException(cgroup.path());
    }

    /** Whether the first OOM kill in the cgroup ends all of its processes. */
    boolean killsAsGroup(SlotCgroup cgroup) throws IOException {
        Path file = memory(cgroup).resolve("memory.oom.group");
        return Files.exists(file) && Files.readString(file).strip().equals("1");
    }
}
