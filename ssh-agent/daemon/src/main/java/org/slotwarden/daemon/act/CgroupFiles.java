package org.slotwarden.daemon.act;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.slotwarden.core.kernel.FileSampleSource;
import org.slotwarden.core.sample.SlotCgroup;

/** Writes a slot's control files, and never those of the next job that gets the same path. */
final class CgroupFiles {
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

    /** An open file stays with its cgroup, so checking after the open leaves no gap. */
    void write(SlotCgroup cgroup, Path file, String value) throws IOException {
        try (FileChannel channel = FileChannel.open(
                file, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING, LinkOption.NOFOLLOW_LINKS)) {
            if (!present(cgroup)) throw new NoSuchFileException(cgroup.path());
            channel.write(ByteBuffer.wrap(value.getBytes(UTF_8)));
        }
    }
}
