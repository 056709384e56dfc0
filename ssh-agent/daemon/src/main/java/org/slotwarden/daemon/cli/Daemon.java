package org.slotwarden.daemon.cli;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slotwarden.core.condor.SlotNames;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.kernel.FileSampleSource;
import org.slotwarden.core.kernel.FileSurveySource;
import org.slotwarden.daemon.Agent;
import org.slotwarden.daemon.act.KernelActuator;
import org.slotwarden.daemon.act.KernelRepairer;
import org.slotwarden.daemon.condor.CondorTools;
import org.slotwarden.daemon.condor.QueueTools;
import org.slotwarden.daemon.condor.StartdEnder;
import org.slotwarden.daemon.files.DirectoryStore;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.daemon.node.KernelSignals;
import org.slotwarden.daemon.node.LiveFiles;
import org.slotwarden.daemon.node.NodeAccess;
import org.slotwarden.daemon.node.PolicyFile;
import org.slotwarden.daemon.notify.NotifyCommand;
import org.slotwarden.daemon.publish.Publisher;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.daemon.runtime.Systemd;
import org.slotwarden.daemon.runtime.ThreadScheduler;
import org.slotwarden.daemon.serve.SocketServer;
import org.slotwarden.protocol.text.Causes;

/** Runs the agent on a real node until it is told to stop. */
final class Daemon {
    private static final long WATCHDOG_MILLIS = 10_000;
    private static final long STOP_SECONDS = 45;
    private static final String PRIVATE = "rw-------";

    private Daemon() {}

    static void run(Places places) throws IOException, InterruptedException {
        Files.createDirectories(places.runDirectory());
        try (FileChannel lock = FileChannel.open(
                places.runDirectory().resolve("lock"),
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(PRIVATE)))) {
            if (lock.tryLock() == null)
                throw new IOException("another agent is already running in " + places.runDirectory());
            ThreadScheduler scheduler = new ThreadScheduler();
            Agent agent = new Agent(node(places), scheduler, List.of());
            Publisher publisher = new Publisher(places.runDirectory(), places.metricsDirectory(), scheduler);
            // A first sample that never comes must not keep operators from connecting.
            agent.start(event -> {
                        Log.event(event);
                        publisher.happened(event);
                    })
                    .completeOnTimeout(null, 30, TimeUnit.SECONDS)
                    .join();
            SocketServer sockets =
                    new SocketServer(agent.server(), places.runDirectory(), places.watchGroup(), places.adminGroup());
            Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(agent, sockets)));
            publisher.start(agent::snapshot, agent::running, agent::healthy);
            Systemd.tell("READY=1");
            while (true) {
                Thread.sleep(WATCHDOG_MILLIS);
                if (agent.healthy()) Systemd.tell("WATCHDOG=1");
            }
        }
    }

    private static NodeAccess node(Places places) throws IOException {
        NodeFiles files = new LiveFiles(places.root());
        FileSampleSource source = new FileSampleSource(files, SlotNames.CONDOR);
        FileStore freezes = new DirectoryStore(places.runDirectory().resolve("frozen"), false, PRIVATE);
        CondorTools condor = places.condor();
        return new NodeAccess(
                source,
                new FileSurveySource(files, source.mounts()),
                new KernelSignals(
                        places.root(),
                        source,
                        new DirectoryStore(places.runDirectory().resolve("docker"), false, PRIVATE)),
                new KernelActuator(places.root(), source, freezes),
                new KernelRepairer(places.root(), files, source),
                new StartdEnder(condor, places.runDirectory()),
                condor,
                condor,
                new QueueTools(),
                new DirectoryStore(places.stateDirectory(), true, PRIVATE),
                new DirectoryStore(places.runDirectory().resolve("runs"), false, PRIVATE),
                PolicyFile.in(places.configDirectory()),
                places.notifyCommand().isBlank() ? null : new NotifyCommand(places.notifyCommand()));
    }

    private static void stop(Agent agent, SocketServer sockets) {
        try (sockets) {
            if (!Systemd.restarting()) agent.stop().get(STOP_SECONDS, TimeUnit.SECONDS);
        } catch (IOException | ExecutionException | TimeoutException | InterruptedException e) {
            Log.warn("stopping: " + Causes.of(e));
        }
        agent.flush().completeOnTimeout(null, 10, TimeUnit.SECONDS).join();
    }
}
