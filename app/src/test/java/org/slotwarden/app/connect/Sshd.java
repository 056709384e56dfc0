package org.slotwarden.app.connect;

import static org.slotwarden.protocol.text.Sizes.GIB;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.List;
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
    private final SharedScheduler scheduler = new SharedScheduler(1);
    private final SocketServer sockets;
    private Process server;

    public Sshd(Path directory) throws IOException {
        this.directory = directory;
        home = Files.createDirectories(directory.resolve("home/.ssh")).getParent();
        node = SimulatedNode.create("wn001", NodeSetup.of(8 * GIB), scheduler);
        String group = Files.readAttributes(directory, PosixFileAttributes.class)
                .group()
                .getName();
        sockets = new SocketServer(node.startAgent(scheduler).server(), directory, group, group);
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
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

    public static void newKey(Path file, String type, String passphrase) throws IOException {
        Files.deleteIfExists(file);
        Host.run("ssh-keygen", "-q", "-t", type, "-N", passphrase, "-C", "test", "-f", file.toString());
    }

    /** Makes a key that the server accepts. */
    public Path authorize(Path file, String type, String passphrase) throws IOException {
        newKey(file, type, passphrase);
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
                StrictModes no
                PasswordAuthentication no
                KbdInteractiveAuthentication no
                """.formatted(port, directory));
        Path log = directory.resolve("sshd.log");
        server = new ProcessBuilder("/usr/sbin/sshd", "-D", "-e", "-f", config.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Await.until("sshd to listen", 30, () -> Host.run("cat", log.toString()).contains("Server listening"));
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
        scheduler.close();
    }
}
