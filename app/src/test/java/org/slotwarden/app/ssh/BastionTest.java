package org.slotwarden.app.ssh;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.lab.Await;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.simulator.model.Workload;

@Timeout(180)
class BastionTest extends Site {
    private static final String JUMP = "Host wn*\n ProxyJump bastion\n";
    private static final String SECOND_FACTOR =
            "KbdInteractiveAuthentication yes\nAuthenticationMethods publickey,keyboard-interactive";

    private String mastered() {
        return JUMP + "Host bastion\n ControlMaster auto\n ControlPath " + directory.resolve("m") + "\n";
    }

    @Test
    void aChainFromIncludeAndMatchHasOneLoginAtEachBastionAndStaysUnderMaxStartups() throws IOException {
        Sshd inner = sshd("i");
        inner.accept(key);
        node.restart("MaxStartups 8");
        Files.writeString(knownHosts, inner.hostLine(), StandardOpenOption.APPEND);
        configure("Include "
                + Files.writeString(
                        directory.resolve("more"),
                        "Match originalhost wn*\n ProxyJump bastion," + System.getProperty("user.name") + "@inner:"
                                + inner.port + "\n"));
        awaitAll(fleet(22), NodeState::connected);
        assertThat(List.of(bastion.logged("Connection from"), inner.logged("Connection from"), node.logins()))
                .containsExactly(1L, 1L, 22L);
        assertThat(node.logged("MaxStartups")).isZero();
    }

    @Test
    void theSystemsSshStaysUnderMaxStartupsToo() throws Exception {
        node.restart("MaxStartups 8");
        configure("BindAddress 127.0.0.1");
        Login login = route().login();
        List<Callable<Connection>> logins = Collections.nCopies(22, () -> login.open(target("wn1")));
        ExecutorService threads = Executors.newCachedThreadPool();
        started.add(threads::shutdownNow);
        List<Connection> connections = new ArrayList<>();
        started.add(() -> connections.forEach(Connection::close));
        for (Future<Connection> opened : threads.invokeAll(logins)) connections.add(opened.get());
        assertThat(connections).hasOnlyElementsOfType(SystemConnection.class);
        assertThat(node.logged("MaxStartups")).isZero();
    }

    @Test
    void theOldProxyCommandForABastionSharesALoginToo() throws IOException {
        configure("Host wn*\n ProxyCommand ssh -q -W %h:%p bastion");
        awaitAll(fleet(3), NodeState::connected);
        assertThat(bastion.logged("Connection from")).isOne();
    }

    @Test
    void anyOtherProxyCommandIsRunAndOnceRefusedIsNotRunForEachNode() throws IOException {
        configure(
                "Host wn*\n ProxyCommand ssh -F " + home.resolve(".ssh/config") + " -o BatchMode=yes -W %h:%p bastion");
        assertReached();
        Files.writeString(bastion.directory.resolve("authorized"), "");
        AgentConnection.Route route = route();
        for (String name : List.of("wn1", "wn2", "wn3"))
            assertThatThrownBy(() -> reach(route, target(name)))
                    .hasMessageContainingAll("its ProxyCommand failed", "Permission denied");
        assertThat(bastion.logged("Connection from")).isEqualTo(2);
        assertThatThrownBy(() -> reach(route, target("a`id`@wn1"))).hasMessageContaining("is not a user's name");
    }

    @Test
    void withNoSshTheCommandLineGivesTheBastion() throws IOException {
        environment.put("PATH", directory.toString());
        Target target = node.target().with(new Target.Access("127.0.0.1:" + bastion.port, null, false, false));
        assertThat(reach(route(), target)).isEqualTo("wn001");
        assertThat(bastion.logins()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSecondFactorIsAskedOnceAndAgainOnceAfterADropAndIsNeverTriedUnattended(boolean bySsh) throws IOException {
        bastion.restartWithPassword(SECOND_FACTOR, "123456");
        configure(bySsh ? mastered() : JUMP);
        operator.answers.add("123456");
        Fleet fleet = fleet(6);
        awaitAll(fleet, NodeState::connected);
        assertThat(operator.asked).singleElement().asString().contains("Password:");

        operator.answers.add("123456");
        bastion.cut();
        Await.until("a new login", 60, () -> node.logins() == 12);
        awaitAll(fleet, NodeState::connected);
        assertThat(operator.asked).hasSize(2).last().asString().startsWith("again");

        bastion.cut();
        awaitAll(fleet, failsWith("was not answered"));
        Await.pause(3000);
        assertThat(operator.asked).hasSize(3);
        assertThat(bastion.logged("^Partial publickey"))
                .as("nothing is tried while nobody answers")
                .isEqualTo(2);

        operator.answers.addAll(List.of("000000", "123456"));
        fleet.connect("wn1");
        Await.until(
                "the refusal",
                60,
                () -> failsWith("was not accepted").test(fleet.nodes().get(0)));
        Await.pause(2000);
        assertThat(bastion.logged("^Partial publickey")).isEqualTo(3);
        fleet.connect("wn1");
        awaitAll(fleet, NodeState::connected);
    }

    @Test
    void theOperatorsOwnControlMasterIsUsedAndLeftRunning() throws IOException {
        configure(mastered());
        Process master =
                new ProcessBuilder("ssh", "-F", home.resolve(".ssh/config").toString(), "-N", "bastion").start();
        started.add(master::destroy);
        Await.until("the master", 30, () -> Files.exists(directory.resolve("m")));
        Files.writeString(bastion.directory.resolve("authorized"), "");
        Fleet fleet = fleet(3);
        awaitAll(fleet, NodeState::connected);
        fleet.close();
        assertThat(bastion.logged("Connection from")).isOne();
        assertThat(master.isAlive()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void ourOwnMasterAsksAboutANewHostAndLeavesNothingBehind(boolean terminated) throws IOException {
        Path runtime = Files.createDirectory(directory.resolve("r"));
        environment.put("XDG_RUNTIME_DIR", runtime.toString());
        configure(mastered());
        Files.writeString(knownHosts, node.hostLine());
        operator.trusting = true;
        Fleet fleet = fleet(2);
        awaitAll(fleet, NodeState::connected);
        assertThat(operator.asked).containsExactly(bastion.fingerprint());
        if (terminated) terminateShellsOf(runtime);
        fleet.close();
        Await.until(
                "the master to go",
                30,
                () -> runtime.toFile().list().length == 0
                        && bastion.logged("Disconnected from user|Connection closed by") > 0);
    }

    /** As timeout(1) does by sending SIGTERM to the console's process group. The master itself is in another group. */
    private static void terminateShellsOf(Path runtime) {
        List<ProcessHandle> shells = ProcessHandle.current()
                .descendants()
                .filter(process -> process.info().commandLine().orElse("").contains("mkfifo"))
                .filter(process -> process.info().commandLine().orElse("").contains(runtime.toString()))
                .toList();
        assertThat(shells).isNotEmpty();
        shells.forEach(ProcessHandle::destroy);
    }

    @Test
    void eachFailureNamesItsCause() throws IOException {
        configure("Host *\n ProxyJump bastion");
        assertThatThrownBy(this::assertReached).hasMessageContaining("goes in a circle");
        configure("Nonsense yes");
        assertRefused("line 1: Bad configuration option: nonsense");
        configure(JUMP);
        node.stop();
        assertThatThrownBy(this::assertReached)
                .hasMessageContainingAll("the bastion cannot reach 127.0.0.1", "refused");
        bastion.restart("AllowTcpForwarding no");
        assertThatThrownBy(this::assertReached).hasMessageContaining("AllowTcpForwarding");
        bastion.stop();
        assertThatThrownBy(this::assertReached).hasMessageStartingWith("bastion bastion: Connection refused on port");
    }

    @ParameterizedTest
    @CsvSource({"false,false", "true,false", "false,true", "true,true"})
    void aCutOrStalledLinkComesBackWithNoGapOrRepeat(boolean stalled, boolean atBastion) throws IOException {
        // Behind a bastion, the loss of one node's link must not take the bastion's with it.
        configure(JUMP);
        Sshd broken = atBastion ? bastion : node;
        List<Event> events = new CopyOnWriteArrayList<>();
        Fleet.Events sink = new Fleet.Events() {
            @Override
            public Event.@Nullable Cursor last(String name) {
                return null;
            }

            @Override
            public void accept(String name, Event event) {
                events.add(event);
            }
        };
        try (Fleet fleet = new Fleet(route(), InstantSource.system(), sink, target -> {})) {
            IntConsumer awaitEvents = count -> Await.until(count + " events", 120, () -> events.size() >= count);
            IntConsumer overrun = job -> node.node.kernel().start(Workload.of("alice", 64, 900, 500), job + ".0");
            fleet.add(target("wn1"));
            overrun.accept(1);
            awaitEvents.accept(1);
            if (stalled) broken.stall();
            else broken.cut();
            overrun.accept(2);
            overrun.accept(3);
            awaitEvents.accept(3);
            overrun.accept(4);
            awaitEvents.accept(4);
        }
        assertThat(events).extracting(Event::seq).containsExactly(1L, 2L, 3L, 4L);
        assertThat(List.of(node.logins(), bastion.logins())).containsExactly(2L, atBastion ? 2L : 1L);
    }
}
