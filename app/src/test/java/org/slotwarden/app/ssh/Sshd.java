package org.slotwarden.app.ssh;

import static org.slotwarden.protocol.text.Sizes.GIB;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.deploy.Payloads;
import org.slotwarden.app.deploy.TemporaryAgent;
import org.slotwarden.daemon.cli.AgentMain;
import org.slotwarden.daemon.serve.SocketServer;
import org.slotwarden.lab.Await;
import org.slotwarden.lab.Guest;
import org.slotwarden.lab.Host;
import org.slotwarden.simulator.SimulatedNode;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.time.SharedScheduler;

/** A real OpenSSH server on loopback, in front of the real socket server of a simulated node's agent. */
public final class Sshd implements AutoCloseable {
    public final Path directory;
    public final Path home;
    public final SimulatedNode node;
    public final int port;
    public final SharedScheduler time = new SharedScheduler(1);
    private final SocketServer sockets;
    final Map<String, String> environment = new HashMap<>();
    private Process server;

    public Sshd(Path directory) throws IOException {
        this.directory = directory;
        home = Files.createDirectories(directory.resolve("home/.ssh")).getParent();
        node = SimulatedNode.create("wn001", NodeSetup.of(8 * GIB), time);
        String group = Files.readAttributes(directory, PosixFileAttributes.class)
                .group()
                .getName();
        sockets = new SocketServer(node.startAgent(time).server(), directory, group, group);
        port = freePort();
        newKey(directory.resolve("host"), "ed25519", "");
        Files.writeString(
                        Files.createDirectory(directory.resolve("bin")).resolve("slotwarden-agent"),
                        "#!/bin/sh\nSLOTWARDEN_RUN_DIR=" + Guest.quote(directory.toString()) + " exec "
                                + Guest.quote(System.getProperty("java.home") + "/bin/java") + " -cp "
                                + Guest.quote(System.getProperty("java.class.path")) + " " + AgentMain.class.getName()
                                + " \"$@\"\n")
                .toFile()
                .setExecutable(true);
        // Run by root, sshd insists on the directory that its service would have made.
        if (System.getProperty("user.name").equals("root")) Files.createDirectories(Path.of("/run/sshd"));
        start("");
    }

    public static int freePort() throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return free.getLocalPort();
        }
    }

    /** The first of these that the system has. */
    static Path library(String... names) {
        return Stream.of("/usr/lib", "/usr/lib64", "/usr/lib/" + Host.run("uname", "-m") + "-linux-gnu")
                .flatMap(place -> Stream.of(names).map(name -> Path.of(place, name)))
                .filter(Files::exists)
                .findFirst()
                .orElseThrow();
    }

    /** Gives the host a command. */
    public void script(String name, String body) throws IOException {
        Files.writeString(directory.resolve("bin").resolve(name), "#!/bin/sh\n" + body + "\n")
                .toFile()
                .setExecutable(true);
    }

    /** It uploads what is in the directory "payloads". */
    public AgentConnection.Route route(Login login, long silenceMillis) {
        return new AgentConnection.Route(
                login,
                directory.toString(),
                silenceMillis,
                new TemporaryAgent(new Payloads(directory.resolve("payloads"))));
    }

    public static void newKey(Path file, String type, String passphrase) throws IOException {
        Files.deleteIfExists(file);
        Host.run("ssh-keygen", "-q", "-t", type, "-N", passphrase, "-C", "test", "-f", file.toString());
    }

    /** Makes a key that the server accepts. */
    public Path authorize(Path file, String type, String passphrase) throws IOException {
        newKey(file, type, passphrase);
        return accept(file);
    }

    public Path accept(Path file) throws IOException {
        Files.writeString(
                directory.resolve("authorized"),
                Files.readString(Path.of(file + ".pub")),
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
        return file;
    }

    public String hostLine() throws IOException {
        return "[127.0.0.1]:" + port + " " + Files.readString(directory.resolve("host.pub"));
    }

    public String fingerprint() {
        return Host.run("ssh-keygen", "-lf", directory.resolve("host.pub").toString())
                .split(" ", -1)[1];
    }

    public void start(String moreConfig) throws IOException {
        Path config = Files.writeString(directory.resolve("sshd_config"), moreConfig + """

                ListenAddress 127.0.0.1:%d
                HostKey %s/host
                AuthorizedKeysFile %2$s/authorized
                SetEnv PATH=%2$s/bin:/usr/bin:/bin HOME=%2$s
                PidFile none
                LogLevel VERBOSE
                StrictModes no
                PasswordAuthentication no
                KbdInteractiveAuthentication no
                """.formatted(port, directory));
        Path log = directory.resolve("sshd.log");
        ProcessBuilder builder = new ProcessBuilder("/usr/sbin/sshd", "-D", "-e", "-f", config.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().putAll(environment);
        server = builder.start();
        Await.value(
                "sshd to listen",
                30,
                20,
                () -> Optional.of(logged("Server listening")).filter(count -> count > 0));
    }

    void restart(String moreConfig) throws IOException {
        stop();
        start(moreConfig);
    }

    /** Real PAM, which pam_wrapper points at files of our own. */
    public void restartWithPassword(String moreConfig, String password) throws IOException {
        Path services = Files.createDirectories(directory.resolve("pam"));
        Path passwords = Files.writeString(
                directory.resolve("passwords"), System.getProperty("user.name") + ":" + password + ":sshd\n");
        Files.writeString(
                services.resolve("sshd"),
                "auth required " + library("pam_wrapper/pam_matrix.so") + " passdb=" + passwords
                        + "\naccount required pam_permit.so\nsession required pam_permit.so\n");
        environment.putAll(Map.of(
                "LD_PRELOAD",
                library("libpam_wrapper.so").toString(),
                "PAM_WRAPPER",
                "1",
                "PAM_WRAPPER_SERVICE_DIR",
                services.toString()));
        restart(moreConfig + "\nUsePAM yes\nPermitRootLogin yes");
    }

    /** How many lines of its log have this pattern, since it last started. */
    public long logged(String pattern) {
        try {
            return Files.readAllLines(directory.resolve("sshd.log")).stream()
                    .filter(Pattern.compile(pattern).asPredicate())
                    .count();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    long logins() {
        return logged("^Accepted \\S+ for ");
    }

    /** Ends the open connections, and leaves the server listening. */
    void cut() {
        server.descendants().toList().forEach(ProcessHandle::destroyForcibly);
    }

    /** Freezes the open connections, as a dead network would, and leaves the server listening. */
    void stall() {
        server.descendants().forEach(session -> Host.run("sh", "-c", "kill -STOP " + session.pid()));
    }

    /** Stops the server and cuts its connections. */
    public void stop() {
        List<ProcessHandle> sessions = server.descendants().toList();
        server.destroyForcibly().onExit().join();
        sessions.forEach(ProcessHandle::destroyForcibly);
    }

    public Target target() {
        return Target.parse(
                "127.0.0.1:" + port, Target.defaults(System.getProperty("user.name"), Target.SSH_PORT, null, null));
    }

    @Override
    public void close() throws IOException {
        stop();
        sockets.close();
        time.close();
    }
}
