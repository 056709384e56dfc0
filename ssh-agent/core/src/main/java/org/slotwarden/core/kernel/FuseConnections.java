package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNullElse;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.files.NodeFiles;

/** Reads the kernel's count of each FUSE connection's unanswered requests, without touching the mount. */
public record FuseConnections(NodeFiles files) {
    public static final String DIRECTORY = "/sys/fs/fuse/connections";

    /** Null if the connection is gone, or may not be read. */
    public @Nullable Long waiting(String connection) {
        return Numbers.single(files.read(DIRECTORY + "/" + connection + "/waiting"));
    }

    boolean anyWaiting() {
        return waiting().findAny().isPresent();
    }

    /** The connections with an unanswered request. A connection stays listed after umount -l for as long as it is in use. */
    Stream<String> waiting() {
        return files.names(DIRECTORY).stream()
                .filter(connection ->
                        connection.matches("\\d{1,10}") && requireNonNullElse(waiting(connection), 0L) > 0);
    }
}
