package org.slotwarden.app.deploy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.slotwarden.app.ssh.Connection;
import org.slotwarden.app.ssh.Output;

/** Sends a file to a script on a node. */
final class Upload {
    private static final int SECONDS = 1200;

    private Upload() {}

    /** @param then the progress text to report once the whole file has been sent */
    static Output to(Connection node, String script, Path file, Consumer<String> progress, String then)
            throws IOException {
        long size = Files.size(file);
        try (InputStream in = new org.apache.commons.io.input.ProxyInputStream(Files.newInputStream(file)) {
            private long sent;

            @Override
            protected void afterRead(int count) {
                sent += Math.max(0, count);
                progress.accept(sent == size ? then : "Uploading, " + sent * 10 / size * 10 + "%");
            }
        }) {
            return Output.of(node.exec(Output.inSh(script)), in, SECONDS, 1 << 20);
        }
    }
}
