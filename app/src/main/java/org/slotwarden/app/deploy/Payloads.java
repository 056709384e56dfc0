package org.slotwarden.app.deploy;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The agent's packages and archives that come with this console. */
public final class Payloads {
    private static final Pattern RUNTIME =
            Pattern.compile("slotwarden-agent-.*-linux-(\\w+)-glibc2\\.(\\d+)\\.tar\\.gz");

    private final Path directory;
    private final Map<Path, String> digests = new ConcurrentHashMap<>();

    /** An archive that bundles a Java runtime, with the processor and glibc version that the runtime needs. */
    record WithJava(Path file, String processor, int glibcMinor) {}

    public Payloads(Path directory) {
        this.directory = directory;
    }

    /** The payloads in the directory that the launcher names. */
    public static Payloads shipped() {
        return new Payloads(Path.of(System.getProperty("slotwarden.payloads", "/usr/share/slotwarden/agent")));
    }

    /** The archive without a Java runtime, for nodes that have their own. */
    Optional<Path> archive() throws IOException {
        return newest("slotwarden-agent-[\\d.]+\\.tar\\.gz");
    }

    Optional<WithJava> withJava(String processor) throws IOException {
        return newest("slotwarden-agent-.*-linux-" + Pattern.quote(processor) + "-glibc2\\.\\d+\\.tar\\.gz")
                .flatMap(file -> {
                    Matcher name = RUNTIME.matcher(file.getFileName().toString());
                    return name.matches()
                            ? Optional.of(new WithJava(file, name.group(1), Integer.parseInt(name.group(2))))
                            : Optional.empty();
                });
    }

    /** @param type "deb" or "rpm" */
    Optional<Path> installer(String type) throws IOException {
        return newest("slotwarden-agent[-_].*\\." + type);
    }

    private Optional<Path> newest(String pattern) throws IOException {
        if (!Files.isDirectory(directory)) return Optional.empty();
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> file.getFileName().toString().matches(pattern))
                    .max(Comparator.comparingLong(file -> file.toFile().lastModified()));
        }
    }

    /** A hash of the archive's content, so that two builds of one release are never confused. */
    synchronized String id(Path file) throws IOException {
        if (!digests.containsKey(file))
            digests.put(
                    file,
                    UUID.nameUUIDFromBytes(Files.readAllBytes(file)).toString().substring(0, 13));
        return requireNonNull(digests.get(file));
    }
}
