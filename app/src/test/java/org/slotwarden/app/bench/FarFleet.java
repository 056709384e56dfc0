package org.slotwarden.app.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.slotwarden.daemon.serve.Server;
import org.slotwarden.lab.Await;
import org.slotwarden.protocol.wire.Wire;
import org.slotwarden.simulator.SimulatedNode;
import org.slotwarden.simulator.SimulatorSshServer;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;
import org.slotwarden.simulator.time.SharedScheduler;

/**
 * Simulated nodes in a process of their own, with a home directory from which ssh's configuration reaches them. The first tenth are
 * behind relays. It answers a line for each line of input, and ends with that.
 */
final class FarFleet {
    static final int SLOTS = 64;
    /** Further nodes are further logins to these, so that the simulator leaves the console a core. */
    private static final int MAX_AGENTS = 240;

    private FarFleet() {}

    static String name(int number) {
        return "wn%04d".formatted(number);
    }

    static Process start(int size, Path home) throws IOException {
        return new ProcessBuilder(
                        System.getProperty("java.home") + "/bin/java",
                        "-Xmx6g",
                        "-XX:+UseParallelGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        FarFleet.class.getName(),
                        "" + size,
                        home.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    /** The time that ssh takes, eight nodes at once, until each node has said hello. */
    static double secondsBySsh(Path home, int first, int last) throws Exception {
        long start = System.nanoTime();
        ExecutorService eight = Executors.newFixedThreadPool(8);
        for (Future<String> hello : eight.invokeAll(
                IntStream.rangeClosed(first, last)
                        .<Callable<String>>mapToObj(number -> () -> {
                            Process ssh = new ProcessBuilder(
                                            "ssh",
                                            "-F",
                                            home.resolve(".ssh/config").toString(),
                                            "-o",
                                            "BatchMode=yes",
                                            name(number),
                                            Wire.ATTACH_COMMAND)
                                    .start();
                            try {
                                return requireNonNull(ssh.inputReader(UTF_8).readLine());
                            } finally {
                                ssh.destroy();
                            }
                        })
                        .toList(),
                900,
                TimeUnit.SECONDS)) hello.get();
        eight.shutdown();
        return (System.nanoTime() - start) / 1e9;
    }

    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        Path ssh = Files.createDirectories(Path.of(args[1], ".ssh"));
        SharedScheduler scheduler = new SharedScheduler(1);
        Map<String, Server> agents = new HashMap<>();
        for (int number = 1; number <= size; number++)
            agents.put(
                    name(number),
                    number <= MAX_AGENTS ? start(number, scheduler) : agents.get(name(number - MAX_AGENTS)));
        SimulatorSshServer server = new SimulatorSshServer(agents);
        List<Relay> relays = new ArrayList<>();
        StringBuilder config = new StringBuilder();
        StringBuilder known = new StringBuilder();
        for (int number = 1; number <= size; number++) {
            if (number <= size / 10) relays.add(new Relay(server.port()));
            config.append("Host %s\n User %1$s\n HostKeyAlias %1$s\n Port %d\n"
                    .formatted(
                            name(number),
                            number <= size / 10 ? relays.get(number - 1).port() : server.port()));
            known.append(name(number) + " "
                    + org.apache.sshd.common.config.keys.PublicKeyEntry.toString(server.hostKey()) + "\n");
        }
        try (OutputStream key = Files.newOutputStream(Files.createFile(
                ssh.resolve("key"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))))) {
            org.apache.sshd.common.config.keys.writer.openssh.OpenSSHKeyPairResourceWriter.INSTANCE.writePrivateKey(
                    server.userKey(), "bench", null, key);
        }
        Files.writeString(
                ssh.resolve("config"),
                config + "Host *\n HostName 127.0.0.1\n IdentityFile " + ssh.resolve("key") + "\n UserKnownHostsFile "
                        + Files.writeString(ssh.resolve("known_hosts"), known) + "\n");

        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = in.readLine()) != null; ) {
            if (line.equals("trouble"))
                for (int i = 0; i < relays.size(); i++)
                    relays.get(i).health = i % 2 == 0 ? Relay.Health.STALLED : Relay.Health.DROPPING;
            System.out.println(
                    relays.stream().map(relay -> relay.bytes.toString()).collect(joining(" ")));
        }
        System.exit(0);
    }

    /** Each minute one job ends, and another starts and grows. */
    private static Server start(int number, SharedScheduler scheduler) {
        SimulatedNode node = SimulatedNode.create(name(number), NodeSetup.of(256 * GIB), scheduler);
        AtomicInteger jobs = new AtomicInteger();
        IntFunction<ModelJob> run = seconds -> node.kernel()
                .start(
                        Workload.of("user" + jobs.get() % 20, 2048, 1200, 60)
                                .withCacheMiB(400)
                                .withSeconds(seconds),
                        (number * 1000 + jobs.incrementAndGet()) + ".0");
        int phase = number % 60;
        for (int slot = 1; slot <= SLOTS; slot++) node.kernel().age(run.apply(60 + 60 * slot + phase), 60_000);
        scheduler.lane("negotiator").every((62 + phase) * 1000L, 60_000, () -> {
            ModelJob unused = run.apply(60 * SLOTS);
        });
        Await.pause(2);
        return node.startAgent(scheduler).server();
    }
}
