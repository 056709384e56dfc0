package org.slotwarden.app.bench;

import static org.slotwarden.protocol.text.Sizes.GIB;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slotwarden.app.connect.NodeLink;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.lab.Await;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.NodeSummary;
import org.slotwarden.protocol.model.RunStates;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.model.Usage;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.Roster;

/** Plays the agents of a large fleet: every 2 s each node reports new figures for all its slots, and once a minute a new job. */
final class Feeder implements AutoCloseable {
    static final int SLOTS = 64;
    private static final int OWNERS = 40;

    private final List<NodeLink.Listener> nodes = new ArrayList<>();
    private final List<Deque<String>> runIds = new ArrayList<>();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Random random = new Random(5);
    private int jobs;
    private int turns;

    Feeder(Fleet fleet, int count) {
        for (int i = 0; i < count; i++) {
            nodes.add(fleet.addUnlinked(new NodeState(
                    "wn%04d".formatted(i),
                    "rack" + i / 40,
                    NodeState.Origin.LIVE,
                    true,
                    true,
                    false,
                    null,
                    0,
                    Roster.EMPTY,
                    null)));
            runIds.add(new ArrayDeque<>());
            report(i, SLOTS);
        }
        Future<?> unused = timer.scheduleAtFixedRate(
                () -> {
                    for (int i = turns % 100; i < count; i += 100) report(i, (turns / 100 + i) % 30 == 0 ? 1 : 0);
                    turns++;
                },
                0,
                20,
                TimeUnit.MILLISECONDS);
    }

    private void report(int node, int newJobs) {
        Deque<String> ids = runIds.get(node);
        List<RunSummary> started = new ArrayList<>();
        for (int i = 0; i < newJobs; i++) {
            String job = ++jobs + ".0";
            ids.add("run" + job);
            started.add(new RunSummary(
                    "run" + job,
                    "slot1_" + (1 + jobs % SLOTS),
                    job,
                    "submit#" + job + "#1",
                    owner(jobs),
                    "group" + jobs % 8,
                    2 * GIB,
                    2 * GIB,
                    RunStates.RUNNING,
                    null));
        }
        List<String> ended = ids.size() > SLOTS ? List.of(ids.remove()) : null;
        Map<String, Usage> usage = new HashMap<>();
        for (String id : ids)
            usage.put(
                    id,
                    new Usage(200L + random.nextInt(1800), (long) random.nextInt(40), (long) random.nextInt(900), 0L));
        nodes.get(node)
                .received(new AgentMessage.Summary(
                        System.currentTimeMillis(),
                        false,
                        new NodeSummary(2, "hard", 1, 192 * GIB, (20 + random.nextInt(90)) * GIB, List.of(), 0.0),
                        started.isEmpty() ? null : started,
                        usage,
                        ended,
                        null,
                        null));
    }

    private static String owner(int number) {
        return "user" + number % OWNERS + "@example.org";
    }

    /** Kills of many owners' jobs, and hangs that share no cause, spread evenly over the time. */
    CompletableFuture<Void> storm(int events, long millis) {
        return CompletableFuture.runAsync(() -> {
            long start = System.currentTimeMillis();
            for (int i = 0; i < events; i++) {
                Await.pause(Math.max(0, start + millis * i / events - System.currentTimeMillis()));
                long seq = i / nodes.size() + 1L;
                Finding finding = Finding.ofNode(
                                i % 3 == 0 ? "stuck.other" : "oom.job-limit",
                                i % 7 == 0 ? Severity.CRITICAL : Severity.WARNING,
                                "Process " + i
                                        + " was killed when its slot reached the limit of 2,048 MiB. It held 2,040 MiB of private memory.",
                                "Request more.",
                                Map.of("pid", (long) i))
                        .about("slot1_1", "gone" + i, i + ".1", owner(i));
                nodes.get(i % nodes.size())
                        .received(new AgentMessage.Journaled(new Event(
                                seq, System.currentTimeMillis(), Event.OPENED, seq, "k" + i, finding, null, null)));
            }
        });
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
