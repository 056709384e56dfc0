package org.slotwarden.app.rollout;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.time.InstantSource;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slotwarden.app.demo.Demo;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.lab.Await;

/** A console in a process of its own, which starts a rollout and is then killed. */
public final class DoomedConsole {
    private DoomedConsole() {}

    public static Process start(SimulatedPool pool, Path directory) throws IOException {
        Path keys = directory.resolve("keys");
        Base64.Encoder text = Base64.getEncoder();
        Files.write(
                keys,
                Stream.of(
                                pool.ssh.hostKey(),
                                pool.ssh.userKey().getPublic(),
                                pool.ssh.userKey().getPrivate())
                        .map(key -> text.encodeToString(key.getEncoded()))
                        .toList());
        return new ProcessBuilder(
                        System.getProperty("java.home") + "/bin/java",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        DoomedConsole.class.getName(),
                        directory.toString(),
                        "" + pool.ssh.port(),
                        "" + pool.nodes.size())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("log").toFile())
                .start();
    }

    public static void main(String[] args) throws Exception {
        Path directory = Path.of(args[0]);
        List<byte[]> keys = Files.readAllLines(directory.resolve("keys")).stream()
                .map(Base64.getDecoder()::decode)
                .toList();
        KeyFactory ec = KeyFactory.getInstance("EC");
        Fleet fleet = SimulatedPool.connect(
                Demo.route(
                        ec.generatePublic(new X509EncodedKeySpec(keys.get(0))),
                        new KeyPair(
                                ec.generatePublic(new X509EncodedKeySpec(keys.get(1))),
                                ec.generatePrivate(new PKCS8EncodedKeySpec(keys.get(2))))),
                Integer.parseInt(args[1]),
                IntStream.rangeClosed(1, Integer.parseInt(args[2]))
                        .mapToObj(SimulatedPool::name)
                        .toList());
        Rollouts rollouts = new Rollouts(fleet, InstantSource.system(), directory.resolve("rollouts"), false);
        SimulatedPool.start(
                fleet,
                rollouts,
                new Plan("first", "a drill", false, null, true, 50, 1, 3, 0),
                "mode=hard",
                "factor=1.5",
                "htcondor.MAX_JOBS_PER_OWNER=500");
        Await.pause(200_000);
    }
}
