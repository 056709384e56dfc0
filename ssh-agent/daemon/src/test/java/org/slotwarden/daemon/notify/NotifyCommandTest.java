package org.slotwarden.daemon.notify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Incident;
import org.slotwarden.protocol.wire.Wire;

class NotifyCommandTest {
    private static final Path SCRIPTS =
            Path.of("../../installers/agent/root/usr/libexec/slotwarden").toAbsolutePath();
    private static final String HOSTILE = "Process 7 ($(touch x)`id`\nBcc: a <!here>) hangs.";
    private static final Message MESSAGE = Message.of(
            "wn001",
            new Incident(3, 1000, null, FindingKind.STUCK_OTHER.of(HOSTILE, null), null),
            List.of("wn001"),
            true);

    @TempDir
    Path directory;

    @Test
    void theMailExampleKeepsAJobsTextOutOfHeadersAndShells() throws IOException {
        Path sendmail = Files.writeString(directory.resolve("sendmail"), "#!/bin/sh\necho \"$@\" >args; cat >mail\n");
        Files.setPosixFilePermissions(sendmail, PosixFilePermissions.fromString("rwx------"));
        new NotifyCommand("cd '" + directory + "' && PATH=$PWD:$PATH '" + SCRIPTS
                        + "/notify-mail' a@example.org b@example.org")
                .send(MESSAGE);
        String[] mail = Files.readString(directory.resolve("mail")).split("\n\n", 2);
        assertThat(mail[0])
                .startsWith("To: a@example.org, b@example.org\nSubject: [Slotwarden] Stuck in D on wn001\n")
                .doesNotContain("Bcc");
        assertThat(new String(Base64.getMimeDecoder().decode(mail[1]), UTF_8))
                .contains("$(touch x)", "\"kind\":\"stuck.other\"");
        assertThat(directory.resolve("args")).hasContent("-i -- a@example.org b@example.org");
        assertThat(directory.resolve("x")).doesNotExist();
    }

    @Test
    void theWebhookExamplePostsTheMessageAndFailsIfThatIsRefused() throws IOException {
        List<JsonNode> posted = new CopyOnWriteArrayList<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/hook", exchange -> {
            posted.add(Wire.JSON.readTree(exchange.getRequestBody()));
            exchange.sendResponseHeaders(204, -1);
        });
        server.start();
        try {
            String command = "'" + SCRIPTS + "/notify-webhook' --noproxy '*' http://127.0.0.1:"
                    + server.getAddress().getPort();
            new NotifyCommand(command + "/hook").send(MESSAGE);
            assertThatThrownBy(() -> new NotifyCommand(command + "/other").send(MESSAGE))
                    .hasMessageContaining("404");
        } finally {
            server.stop(0);
        }
        assertThat(posted).singleElement().satisfies(json -> {
            assertThat(json.at("/incident/finding/summary").asText()).isEqualTo(HOSTILE);
            assertThat(json.path("text").asText())
                    .endsWith("The node is closed to new jobs.")
                    .doesNotContain("<", "\n");
        });
    }
}
