package org.slotwarden.core.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
    /** Absent from captures of the first layout, which this one extends. */
    public static final String FORMAT_FILE = "/slotwarden/format";

    public static final int FORMAT = 1;

    private static final long MAX_UNPACKED_BYTES = 256 * MIB;
    private static final String MOUNTS = "/proc/self/mountinfo";

    private Capture() {}

    public static NodeFiles open(Path path) {
        NodeFiles files;
        try {
            files = Files.isDirectory(path) ? new DirectoryFiles(path) : unpack(path);
        } catch (FileSystemException e) {
            throw new BadInputException(Causes.of(e));
        } catch (IOException | IllegalArgumentException e) {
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

    private static NodeFiles unpack(Path path) throws IOException {
        Map<String, String> texts = new HashMap<>();
        try (InputStream file = Files.newInputStream(path);
                InputStream packed = new GZIPInputStream(new BufferedInputStream(file));
                TarArchiveInputStream tar = new TarArchiveInputStream(packed, UTF_8.name())) {
            for (TarArchiveEntry entry; (entry = tar.getNextEntry()) != null; ) {
                if (tar.getBytesRead() + entry.getRealSize() > MAX_UNPACKED_BYTES) {
                    throw new BadInputException(path + ": unpacks to more than " + Sizes.mib(MAX_UNPACKED_BYTES)
                            + " at entry " + entry.getName());
                }
                String name = entry.getName().replaceFirst("^(\\./)+", "");
                if (name.startsWith("/")
                        || List.of(name.split("/", -1)).contains("..")
                        || entry.isSymbolicLink()
                        || entry.isLink()) {
                    throw new BadInputException(
                            path + ": entry " + entry.getName() + " is a link or points outside the capture");
                }
                if (!entry.isDirectory()) texts.put("/" + name, new String(tar.readAllBytes(), UTF_8));
            }
            // gzip checks its sum only at its end, which lies past the last entry.
            packed.skip(MAX_UNPACKED_BYTES);
        }
        return new MemoryFiles(withoutTopFolder(texts));
    }

    /** Someone who unpacks a capture and packs its folder again gets that folder's name in front. */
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
