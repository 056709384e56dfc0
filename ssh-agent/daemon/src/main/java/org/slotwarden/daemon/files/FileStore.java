package org.slotwarden.daemon.files;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Named files in one place: the state directory, or the run directory, which a reboot empties. */
public interface FileStore {
    Optional<byte[]> read(String name) throws IOException;

    /** Replaces the file atomically. */
    void replace(String name, byte[] content) throws IOException;

    void append(String name, byte[] content) throws IOException;

    void delete(String name) throws IOException;

    long sizeBytes(String name) throws IOException;

    List<String> names() throws IOException;
}
