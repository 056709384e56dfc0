package org.slotwarden.app.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotwarden.app.cli.ConsoleCommand;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.lab.Await;
import org.slotwarden.lab.Host;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;
import org.slotwarden.simulator.model.Workload;

@Timeout(120)
class SshTest implements Prompter {
    private final List<String> asked = new CopyOnWriteArrayList<>();
    private final Deque<String> passphrases = new ArrayDeque<>();
    private boolean trusting;
    private Sshd sshd;
    private Path knownHosts;
    private Path defaultKey;

    @Override
    public boolean trustNewHost(Target target, String keyType, String fingerprint) {
        asked.add(fingerprint);
        return trusting;
    }

    @Override
    public char[] passphrase(Path keyFile, boolean again) {
        asked.add("passphrase");
        return passphrases.isEmpty() ? null : passphrases.remove().toCharArray();
    }

    @BeforeEach
    void startServer(@TempDir Path directory) throws IOException {
        sshd = new Sshd(directory);
        knownHosts = Files.writeString(sshd.home.resolve(".ssh/known_hosts"), sshd.hostLine());
        defaultKey = sshd.authorize(sshd.home.resolve(".ssh/id_ed25519"), "ed25519", "");
    }

    @AfterEach
    void stopServer() throws IOException {
        sshd.close();
    }

    private AgentConnection.Route route(String agentSocket) {
        return new AgentConnection.Route(
                new UserLogin(sshd.home, agentSocket, this), sshd.directory.toString(), 15_000);
    }

    private String host(AgentConnection.Route route) throws IOException {
        try (AgentConnection connection = route.open(sshd.target())) {
            return connection.ask(new Request.GetReport(1), NodeReport.class).host();
        }
    }

    @Test
    void aKnownHostIsReachedThroughItsSocketWithNoQuestion() throws IOException {
        Files.delete(sshd.directory.resolve("bin/slotwarden-agent"));
        Host.run("ssh-keygen", "-H", "-f", knownHosts.toString());
        assertThat(host(route(null))).isEqualTo("wn001");
        assertThat(asked).isEmpty();
    }

    @Test
    void whereForwardingIsForbiddenAttachRelaysOrIsMissed() throws IOException {
        sshd.stop();
        sshd.start("AllowTcpForwarding no\nAllowStreamLocalForwarding no");
        assertThat(host(route(null))).isEqualTo("wn001");
        Files.delete(sshd.directory.resolve("bin/slotwarden-agent"));
        assertThatThrownBy(() -> host(route(null))).hasMessage("slotwarden-agent is not installed on this node");
    }

    @Test
    void aNewHostIsAskedAboutByItsFingerprintAndRememberedOnlyIfTrusted() throws IOException {
        Files.writeString(knownHosts, "# no newline at the end");
        assertThatThrownBy(() -> host(route(null)))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(sshd.fingerprint());
        trusting = true;
        assertThat(host(route(null))).isEqualTo("wn001");
        assertThat(host(route(null))).isEqualTo("wn001");
        assertThat(asked).containsExactly(sshd.fingerprint(), sshd.fingerprint());
        assertThat(Host.run("ssh-keygen", "-F", "[127.0.0.1]:" + sshd.port, "-f", knownHosts.toString()))
                .contains("ssh-ed25519");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ed25519", "rsa"})
    void aChangedHostKeyIsRefusedWithoutAQuestion(String type) throws IOException {
        trusting = true;
        sshd.stop();
        Sshd.newKey(sshd.directory.resolve("host"), type, "");
        sshd.start("");
        assertThatThrownBy(() -> host(route(null)))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("has changed, to " + sshd.fingerprint());
        assertThat(asked).isEmpty();
        Files.writeString(knownHosts, sshd.hostLine());
        assertThat(host(route(null))).isEqualTo("wn001");
    }

    @Test
    void aRevokedHostKeyIsRefusedThoughAnotherLineTrustsIt() throws IOException {
        Files.writeString(
                knownHosts,
                "@revoked * " + Files.readString(sshd.directory.resolve("host.pub")),
                StandardOpenOption.APPEND);
        assertThatThrownBy(() -> host(route(null)))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("is revoked");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ed25519", "rsa", "ecdsa"})
    void aPassphraseIsAskedForUntilRightAndThenNeverAgain(String type) throws IOException {
        Files.delete(defaultKey);
        sshd.authorize(sshd.home.resolve(".ssh/id_" + type), type, "open sesame");
        passphrases.addAll(List.of("wrong", "open sesame"));
        AgentConnection.Route route = route(null);
        assertThat(List.of(host(route), host(route))).containsOnly("wn001");
        assertThat(asked).containsExactly("passphrase", "passphrase");
    }

    @Test
    void aKeyInSshAgentSparesThePassphraseOfTheFile() throws IOException {
        Sshd.newKey(defaultKey, "ed25519", "locked");
        Path socket = sshd.directory.resolve("agent");
        Process agent = new ProcessBuilder("ssh-agent", "-D", "-a", socket.toString())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            Await.until("ssh-agent", 30, () -> Files.exists(socket));
            Host.run(
                    "env",
                    "SSH_AUTH_SOCK=" + socket,
                    "ssh-add",
                    sshd.authorize(sshd.directory.resolve("other"), "ed25519", "")
                            .toString());
            assertThat(host(route(socket.toString()))).isEqualTo("wn001");
            assertThat(asked).isEmpty();
        } finally {
            agent.destroyForcibly();
        }
    }

    @Test
    void aKeyThatTheServerDoesNotTakeIsARefusal() throws IOException {
        Sshd.newKey(defaultKey, "ed25519", "");
        assertThatThrownBy(() -> host(route("/no/such/agent")))
                .isInstanceOf(RefusedException.class)
                .hasMessageStartingWith("no key was accepted");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCutOrStalledLinkComesBackWithNoGapOrRepeat(boolean stalled) throws IOException {
        List<Event> events = new CopyOnWriteArrayList<>();
        Fleet.Events sink = new Fleet.Events() {
            @Override
            public Event.@Nullable Cursor last(String node) {
                return null;
            }

            @Override
            public void accept(String node, Event event) {
                events.add(event);
            }
        };
        try (Fleet fleet = new Fleet(route(null), InstantSource.system(), sink, target -> {})) {
            IntConsumer awaitEvents = count -> Await.until(count + " events", 60, () -> events.size() >= count);
            IntConsumer overrun = job -> sshd.node.kernel().start(Workload.of("alice", 64, 900, 500), job + ".0");
            fleet.add(sshd.target());
            overrun.accept(1);
            awaitEvents.accept(1);
            if (stalled) sshd.stall();
            else sshd.stop();
            overrun.accept(2);
            overrun.accept(3);
            Await.until(
                    "the loss to show",
                    60,
                    () -> fleet.nodes().get(0).problem() != null
                            || events.size()
                                            + fleet.nodes()
                                                    .get(0)
                                                    .roster()
                                                    .findings()
                                                    .size()
                                    > 3);
            if (!stalled) sshd.start("");
            awaitEvents.accept(3);
            overrun.accept(4);
            awaitEvents.accept(4);
        }
        assertThat(events).extracting(Event::seq).containsExactly(1L, 2L, 3L, 4L);
    }

    @Test
    void statusPrintsWhatItCanAndNamesWhatItCannot() throws IOException {
        sshd.node.kernel().start(Workload.of("al\u001bice", 256, 100, 4000), "7.0");
        Await.pause(2500);
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Map<String, String> environment = Map.of("HOME", sshd.home.toString());
        String host = sshd.target().name();
        assertThat(ConsoleCommand.run(environment, new PrintWriter(out), new PrintWriter(err), "status", host))
                .isZero();
        assertThat(out.toString()).containsPattern("slot1_1 +7.0 +al\\\\x1bice@example.org +running +256 MiB +100 MiB");

        out.getBuffer().setLength(0);
        sshd.stop();
        assertThat(ConsoleCommand.run(
                        environment, new PrintWriter(out), new PrintWriter(err), "status", "--json", host))
                .isEqualTo(1);
        assertThat(Wire.JSON.readTree(out.toString()).at("/0/error").asText()).contains("Connection refused");
        assertThat(err.toString()).hasLineCount(1).startsWith("slotwarden: " + host + ": ");
    }
}
