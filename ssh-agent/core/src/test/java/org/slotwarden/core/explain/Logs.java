package org.slotwarden.core.explain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.slotwarden.protocol.model.Finding;

/** Logs for the tests of explain. */
final class Logs {
    private Logs() {}

    static String read(String name) throws IOException {
        try (InputStream in = Logs.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    static Explanation explain(String log) throws IOException {
        return LogExplainer.explain(new ByteArrayInputStream(log.getBytes(UTF_8)));
    }

    static Finding only(String log) throws IOException {
        List<Finding> findings = explain(log).findings();
        assertThat(findings).hasSize(1);
        return findings.get(0);
    }
}
