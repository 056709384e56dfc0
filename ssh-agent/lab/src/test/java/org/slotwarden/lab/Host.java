package org.slotwarden.lab;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.slotwarden.daemon.runtime.Commands;

/** Programs on the machine that runs the lab. */
public final class Host {
    private Host() {}

    public static Path checkout() {
        return Path.of(requireNonNull(System.getProperty("slotwarden.checkout"), "the property slotwarden.checkout"));
    }

    /** The newest package whose name has this form. */
    public static Path built(String pattern) throws IOException {
        return built(checkout(), pattern);
    }

    static Path built(Path checkout, String pattern) throws IOException {
        try (Stream<Path> files = Files.list(checkout.resolve("installers/target"))) {
            return files.filter(file -> file.getFileName().toString().matches(pattern))
                    .max(Comparator.comparingLong(file -> file.toFile().lastModified()))
                    .orElseThrow();
        }
    }

    /** Gives the output, or fails with all that the program said. */
    public static String run(int timeoutSeconds, List<String> command) {
        try {
            Commands.Result result = Commands.run(timeoutSeconds, command);
            if (result.status() == 0) return result.out().strip();
            throw new IllegalStateException(command.get(command.size() - 1) + "\nfailed with status " + result.status()
                    + ":\n" + result.out() + result.err());
        } catch (IOException e) {
            throw new UncheckedIOException(String.join(" ", command), e);
        }
    }

    public static String run(String... command) {
        return run(120, List.of(command));
    }

    /** Compiles one of our C programs into a directory, statically, so that it runs in the guest too. */
    public static Path compile(String name, Path directory) throws IOException {
        Path source = Files.write(directory.resolve(name + ".c"), resource(name + ".c"));
        run(
                "gcc",
                "-O2",
                "-static",
                "-pthread",
                source.toString(),
                "-o",
                directory.resolve(name).toString());
        return directory.resolve(name);
    }

    static byte[] resource(String name) throws IOException {
        try (InputStream in = requireNonNull(Host.class.getResourceAsStream(name), name)) {
            return in.readAllBytes();
        }
    }

    public static void delete(Path directory) {
        run("rm", "-rf", "--one-file-system", "--", directory.toString());
    }
}
