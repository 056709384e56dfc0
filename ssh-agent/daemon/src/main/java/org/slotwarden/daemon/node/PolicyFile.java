package org.slotwarden.daemon.node;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Optional;
import org.slotwarden.core.policy.PolicyFiles;

/** The file through which configuration management sets the policy. */
public interface PolicyFile {
    String NAME = "policy.json";

    /** A policy file that never exists. */
    PolicyFile NONE = new PolicyFile() {
        @Override
        public String name() {
            return NAME;
        }

        @Override
        public Optional<byte[]> read() {
            return Optional.empty();
        }
    };

    String name();

    Optional<byte[]> read() throws IOException;

    static PolicyFile in(Path directory) {
        Path path = directory.resolve(NAME);
        return new PolicyFile() {
            @Override
            public String name() {
                return path.toString();
            }

            @Override
            public Optional<byte[]> read() throws IOException {
                if (Files.notExists(path)) return Optional.empty();
                PosixFileAttributes file = Files.readAttributes(path, PosixFileAttributes.class);
                // Opening a pipe would wait for ever.
                if (!file.isRegularFile()) throw new IOException(path + " is not a regular file");
                if (file.permissions().contains(PosixFilePermission.OTHERS_WRITE))
                    throw new IOException("any user may write to " + path);
                return Optional.of(PolicyFiles.bytes(path));
            }
        };
    }
}
