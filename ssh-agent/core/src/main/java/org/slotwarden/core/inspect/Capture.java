package org.slotwarden.core.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.slotwarden.core.files.DirectoryFiles;
import org.slotwarden.core.files.MemoryFiles;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Sizes;

/** Opens a capture, packed or unpacked. A packed one is read into memory, so no entry is ever written anywhere. */
public final class Capture {
    public static final String KERNEL_LOG = "/dev/kmsg";
    public static final String SLOT_ADS = "/condor/slots.json";
    public static final String CONFIG = "/condor/config.txt";
    /** Docker's list of the jobs' containers. Absent if the node had no container. */
    public static final String CONTAINERS = "/docker/containers.txt";
    /** Absent from captures in the first layout, which the current layout extends. */
    public static final String FORMAT_FILE = "/slotwarden/format";

    public static final int FORMAT = 1;

    private static final long MAX_UNPACKED_BYTES = 256 * MIB;
    private static final long MAX_ENTRY_BYTES = 16 * MIB;
    private static final long MAX_HEADER_BYTES = 64 << 10;
    private static final int MAX_ENTRIES = 250_000;
    /** Bounds memory use: {@link MemoryFiles} stores the full path of every ancestor directory of an entry. */
    private static final long MAX_PATH_CHARS = 128 * MIB;

    private static final String MOUNTS = "/proc/self/mountinfo";

    private Capture() {}

    public static NodeFiles open(Path path) {
        NodeFiles files;
        try {
            files = Files.isDirectory(path) ? folder(path) : unpack(path);
        } catch (FileSystemException e) {
            throw new BadInputException(Causes.of(e));
        } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
            throw new BadInputException(path + ": not a whole .tar.gz capture: " + Causes.of(e));
        }
        if (!files.exists(MOUNTS))
            throw new BadInputException(path + ": not a capture: it has no " + MOUNTS.substring(1));
        String format = files.read(FORMAT_FILE);
        if (format != null && !format.strip().equals(String.valueOf(FORMAT))) {
            throw new BadInputException(path + ": capture format " + format.strip() + " needs a newer Slotwarden");
        }
        return files;
    }

    private static NodeFiles folder(Path path) throws IOException {
        NodeFiles files = new DirectoryFiles(path);
        if (!files.exists(MOUNTS)) return files;
        Path top = path.toRealPath();
        long bytes = 0;
        int entries = 0;
        try (Stream<Path> all = Files.walk(top)) {
            for (Path file : (Iterable<Path>) all::iterator) {
                BasicFileAttributes kind =
                        Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
                if (kind.isSymbolicLink() || kind.isOther())
                    throw new BadInputException(
                            path + ": entry " + top.relativize(file) + " is a link, a pipe or a device");
                if (kind.isRegularFile())
                    checkLimits(path, top.relativize(file).toString(), kind.size(), bytes += kind.size(), ++entries);
            }
        }
        return files;
    }

    private static void checkLimits(Path path, String entry, long entryBytes, long totalBytes, int entries) {
        if (totalBytes > MAX_UNPACKED_BYTES)
            throw new BadInputException(
                    path + ": unpacks to more than " + Sizes.mib(MAX_UNPACKED_BYTES) + " at entry " + entry);
        if (entryBytes > MAX_ENTRY_BYTES)
            throw new BadInputException(path + ": entry " + entry + " is larger than " + Sizes.mib(MAX_ENTRY_BYTES));
        if (entries > MAX_ENTRIES)
            throw new BadInputException(path + ": has more than " + Sizes.count((long) MAX_ENTRIES) + " entries");
    }

    /** Limits the bytes read per entry, since the tar library reads a whole header however long the header claims to be. */
    private static final class Rationed extends FilterInputStream {
        long leftBytes = MAX_HEADER_BYTES;

        Rationed(InputStream in) {
            super(in);
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            if (leftBytes < 0)
                throw new IOException("an entry's header is longer than " + (MAX_HEADER_BYTES >> 10) + " KiB");
            int count = in.read(bytes, offset, length);
            leftBytes -= count;
            return count;
        }
    }

    private static NodeFiles unpack(Path path) throws IOException {
        Map<String, String> texts = new HashMap<>();
        long pathChars = 0;
        try (InputStream file = Files.newInputStream(path);
                Rationed packed = new Rationed(new GZIPInputStream(new BufferedInputStream(file)));
                TarArchiveInputStream tar = new TarArchiveInputStream(packed, UTF_8.name())) {
            for (TarArchiveEntry entry; (entry = tar.getNextEntry()) != null; ) {
                checkLimits(
                        path,
                        entry.getName(),
                        entry.getRealSize(),
                        tar.getBytesRead() + entry.getRealSize(),
                        texts.size() + 1);
                packed.leftBytes = entry.getRealSize() + MAX_HEADER_BYTES;
                pathChars += entry.getName().length()
                        * entry.getName()
                                .chars()
                                .filter(letter -> letter == '/')
                                .count();
                if (pathChars > MAX_PATH_CHARS) throw new BadInputException(path + ": its entries are nested too deep");
                String name = entry.getName().replaceFirst("^(?:\\./)++", "");
                if (name.startsWith("/")
                        || List.of(name.split("/", -1)).contains("..")
                        || entry.isSymbolicLink()
                        || entry.isLink()) {
                    throw new BadInputException(
                            path + ": entry " + entry.getName() + " is a link or points outside the capture");
                }
                if (!entry.isDirectory()) texts.put("/" + name, new String(tar.readAllBytes(), UTF_8));
            }
            // gzip verifies its checksum only at the end of the stream, which lies past the last entry.
            packed.skip(MAX_UNPACKED_BYTES);
        }
        return new MemoryFiles(withoutTopFolder(texts));
    }

    /** Strips the folder name that every entry gains when someone unpacks a capture and packs the folder again. */
    private static Map<String, String> withoutTopFolder(Map<String, String> texts) {
        String top = texts.keySet().stream()
                .filter(name -> name.endsWith(MOUNTS))
                .map(name -> name.substring(0, name.length() - MOUNTS.length()))
                .min(Comparator.comparingInt(String::length))
                .orElse("");
        Map<String, String> moved = new HashMap<>();
        texts.forEach((name, text) -> {
            if (name.startsWith(top + "/")) moved.put(name.substring(top.length()), text);
        });
        return moved;
    }
}
