package org.slotwarden.core.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files under a root directory: "/" on a live node. */
public final class DirectoryFiles implements NodeFiles {
    private static final ThreadLocal<byte[]> BUFFER = ThreadLocal.withInitial(() -> new byte[8192]);

    private static final int MAX_DEPTH = 16;
    private static final int MAX_PATH_CHARS = 512;

    private final String prefix;
    private final Object rootOwner;

    public DirectoryFiles(Path root) throws IOException {
        String absolute = root.toRealPath().toString();
        prefix = absolute.equals("/") ? "" : absolute;
        rootOwner = Files.getAttribute(root, "unix:uid");
    }

    @Override
    public @Nullable String read(String path) {
        // This runs thousands of times a sweep. Files.readString would add a stat, a seek and a buffer to each.
        try (InputStream in = new FileInputStream(prefix + path)) {
            byte[] buffer = BUFFER.get();
            // One read returns these files whole, so skip the read for EOF. That is not so for /proc/vmstat.
            int count = path.endsWith("/stat") || path.endsWith(".stat") || path.endsWith(".current")
                    ? Math.max(0, in.read(buffer))
                    : in.readNBytes(buffer, 0, buffer.length);
            if (count < buffer.length) return new String(buffer, 0, count, UTF_8);
            return new String(
                    new SequenceInputStream(new ByteArrayInputStream(buffer), in).readNBytes(MAX_FILE_BYTES), UTF_8);
        } catch (IOException e) {
            return null;
        }
    }

    @Override
    public @Nullable String tail(String path, int bytes) {
        try (InputStream in = new FileInputStream(prefix + path)) {
            in.skipNBytes(Math.max(0, new File(prefix + path).length() - bytes));
            return new String(in.readNBytes(bytes), UTF_8);
        } catch (IOException e) {
            return null;
        }
    }

    @Override
    public @Nullable Space space(String path) {
        File file = new File(prefix + path);
        return file.isFile() ? new Space(file.length(), file.getUsableSpace()) : null;
    }

    @Override
    public boolean exists(String path) {
        return new File(prefix + path).exists();
    }

    @Override
    public @Nullable String link(String path) {
        try {
            return Files.readSymbolicLink(Path.of(prefix + path)).toString();
        } catch (IOException | InvalidPathException e) {
            return null;
        }
    }

    @Override
    public boolean rootOwns(String path) {
        try {
            return rootOwner.equals(Files.getAttribute(Path.of(prefix + path), "unix:uid", LinkOption.NOFOLLOW_LINKS));
        } catch (IOException | InvalidPathException e) {
            return false;
        }
    }

    @Override
    public @Nullable Directory directory(String path) {
        try {
            Map<String, Object> stat =
                    Files.readAttributes(Path.of(prefix + path), "unix:mode,ino,uid,nlink", LinkOption.NOFOLLOW_LINKS);
            if (((int) requireNonNull(stat.get("mode")) & 0xF000) != 0x4000) return null;
            // A directory has two links, and one more for each subdirectory.
            return new Directory(
                    path,
                    (long) requireNonNull(stat.get("ino")),
                    !rootOwner.equals(stat.get("uid")),
                    (int) requireNonNull(stat.get("nlink")) != 2);
        } catch (IOException | InvalidPathException e) {
            return null;
        }
    }

    @Override
    public List<String> names(String path) {
        String[] names = new File(prefix + path).list();
        return names == null ? List.of() : Arrays.asList(names);
    }

    @Override
    public Below readBelow(String path, String file, int maxDirectories) {
        boolean whole = true;
        Map<String, String> texts = new LinkedHashMap<>();
        Path top = Path.of(prefix + path);
        Deque<Path> pending = new ArrayDeque<>(List.of(top));
        int room = maxDirectories - 1;
        while (!pending.isEmpty()) {
            Path directory = pending.remove();
            try (InputStream in = Files.newInputStream(directory.resolve(file))) {
                texts.merge(
                        top.relativize(directory).toString(),
                        new String(in.readNBytes(MAX_FILE_BYTES), UTF_8),
                        String::concat);
            } catch (IOException e) {
                // The cgroup is gone, or is threaded, in which case its processes are listed in its parent.
            }
            if (isLeaf(directory)) continue;
            if (room <= 0 || directory.getNameCount() - top.getNameCount() >= MAX_DEPTH) {
                whole = false;
                continue;
            }
            for (Path child : children(directory, room + 1)) {
                boolean fits = room-- > 0
                        && child.toString().length() <= top.toString().length() + MAX_PATH_CHARS;
                whole &= fits;
                if (fits) pending.add(child);
            }
        }
        return new Below(texts, whole);
    }

    /** Uses the link count, since listing a cgroup costs a stat of each of its sixty files. A missing directory is a leaf. */
    private static boolean isLeaf(Path directory) {
        try {
            return Files.getAttribute(directory, "unix:nlink").equals(2);
        } catch (IOException gone) {
            return true;
        }
    }

    private static List<Path> children(Path directory, int most) {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.filter(child -> Files.isDirectory(child, LinkOption.NOFOLLOW_LINKS))
                    .limit(most)
                    .toList();
        } catch (IOException | UncheckedIOException gone) {
            return List.of();
        }
    }
}
