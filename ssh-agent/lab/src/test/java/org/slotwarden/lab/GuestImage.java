package org.slotwarden.lab;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** The guest's disk image, built once for each version of its recipe and kept in the user's cache. */
final class GuestImage {
    private GuestImage() {}

    static Path cache() {
        return Path.of(
                requireNonNullElse(System.getenv("XDG_CACHE_HOME"), System.getProperty("user.home") + "/.cache"),
                "slotwarden-lab");
    }

    static synchronized Path directory(String suite) throws IOException {
        byte[] recipe = Host.resource("build-image");
        Path image = cache().resolve(suite + "-" + digest(recipe));
        // Tests run in several processes at once. Closing the channel unlocks it.
        try (FileChannel lock =
                FileChannel.open(Files.createDirectories(cache()).resolve(suite + ".lock"), CREATE, WRITE)) {
            lock.lock();
            return Files.isDirectory(image) ? image : build(suite, recipe, image);
        }
    }

    private static Path build(String suite, byte[] recipe, Path image) throws IOException {
        if (!Host.run("id", "-u").equals("0"))
            throw new IllegalStateException(
                    "building the lab's image needs root: run installers/from-source lab as root");
        Path draft = image.resolveSibling(image.getFileName() + ".new");
        Host.delete(draft);
        Files.write(Files.createDirectories(draft).resolve("build-image"), recipe);
        System.err.println("Building the lab's image in " + image + "; this takes a few minutes, once.");
        Host.run(1800, List.of("env", "--chdir", draft.toString(), "bash", "build-image", suite));
        return Files.move(draft, image);
    }

    /** @param prefix "vmlinuz" or "initrd.img" */
    static Path bootFile(Path image, String prefix, Layout layout) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(image, prefix + "-" + layout.kernel + ".*")) {
            return files.iterator().next();
        }
    }

    private static String digest(byte[] bytes) throws IOException {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes), 0, 8);
        } catch (NoSuchAlgorithmException e) {
            throw new IOException(e);
        }
    }
}
