package org.slotwarden.core.policy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;

/** Reads policy files. */
public final class PolicyFiles {
    private PolicyFiles() {}

    /** Reads a file that a user named. Any failure is a {@link BadInputException}. */
    public static Policy read(Path file) {
        try {
            return PolicyJson.parse(bytes(file), file.toString());
        } catch (IOException e) {
            throw new BadInputException(e instanceof FileSystemException ? Causes.of(e) : file + ": " + Causes.of(e));
        }
    }

    /** Reads at most one byte past the size limit, which is enough to tell that a file is too long. */
    public static byte[] bytes(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(PolicyJson.MAX_BYTES + 1);
        }
    }
}
