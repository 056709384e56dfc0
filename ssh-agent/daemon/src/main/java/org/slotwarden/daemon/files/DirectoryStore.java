package org.slotwarden.daemon.files;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A store in a directory. A file is first written under a name that starts with a dot, which HTCondor's config.d ignores. */
public final class DirectoryStore implements FileStore {
    private final Path directory;
    private final boolean durable;
    private final Set<PosixFilePermission> permissions;

    /** @param durable whether a write must survive a power cut before it returns */
    public DirectoryStore(Path directory, boolean durable, String permissions) {
        this.directory = directory;
        this.durable = durable;
        this.permissions = PosixFilePermissions.fromString(permissions);
    }

    @Override
    public Optional<byte[]> read(String name) throws IOException {
        try {
            return Optional.of(Files.readAllBytes(directory.resolve(name)));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    @Override
    public void replace(String name, byte[] content) throws IOException {
        Path draft = directory.resolve("." + name + ".new");
        if (!Files.isDirectory(directory)) Files.createDirectories(directory);
        try {
            write(draft, content, false);
            Files.setPosixFilePermissions(draft, permissions);
            Files.move(draft, directory.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            Files.deleteIfExists(draft);
            throw e;
        }
        syncEntries();
    }

    private void syncEntries() throws IOException {
        if (!durable) return;
        try (FileChannel entries = FileChannel.open(directory)) {
            entries.force(true);
        }
    }

    @Override
    public void append(String name, byte[] content) throws IOException {
        write(directory.resolve(name), content, true);
    }

    private void write(Path file, byte[] content, boolean append) throws IOException {
        try (FileOutputStream out = new FileOutputStream(file.toFile(), append)) {
            out.write(content);
            if (durable) out.getFD().sync();
        }
    }

    @Override
    public void delete(String name) throws IOException {
        if (Files.deleteIfExists(directory.resolve(name))) syncEntries();
    }

    @Override
    public long sizeBytes(String name) {
        return directory.resolve(name).toFile().length();
    }

    @Override
    public List<String> names() throws IOException {
        if (!Files.isDirectory(directory)) return List.of();
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> !name.startsWith("."))
                    .toList();
        }
    }
}
