package org.slotwarden.lab.bench;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slotwarden.lab.Await;
import org.slotwarden.lab.Guest;
import org.slotwarden.lab.LabJob;
import org.slotwarden.lab.Pool;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.simulator.model.Curve;

/**
 * How many real jobs a real node finishes, at a 64th of their memory and a 60th of their time, and what happens when they all grow
 * to their whole request. Every job may run only once.
 */
final class PackingLabBench {
    private static final int MEMORY_SCALE = 64;
    /** The ten-second steps that make one second. */
    private static final int STEPS = 6;
    /** A shorter job would take less time than the emulated HTCondor needs to start it. */
    private static final int LEAST_SECONDS = 600;

    private static final int BASE_MIB = 2048;
    private static final int SWAP_MIB = 4096;
    private static final int WARM_UP_SECONDS = 240;
    private static final int MEASURED_SECONDS = 420;
    private static final int QUEUED = 260;

    private record Outcome(long finished, long harmed) {}

    private PackingLabBench() {}

    static void run(Arena arena, Path folder) {
        List<Pool.Spec> jobs = slice(folder);
        Guest guest = arena.guest();
        guest.run("fallocate -l " + SWAP_MIB + "M /swap && chmod 600 /swap && mkswap -q /swap && swapon /swap");
        guest.write("/etc/condor/config.d/30-bench", """
NUM_CPUS = 64
NEGOTIATOR_INTERVAL = 5
NEGOTIATOR_CYCLE_DELAY = 5
MODIFY_REQUEST_EXPR_REQUESTMEMORY = RequestMemory
RESERVED_MEMORY = %d
""".formatted(arena.pool().advertisedMiB() - BASE_MIB));
        guest.run("condor_reconfig -daemon negotiator");
        Table.header(
                "",
                "Jobs finished",
                "GiB-minutes finished",
                "Running when all grow",
                "Parked",
                "OOM kills",
                "Completed on their first start");
        Outcome ours = trial(arena, "Slotwarden, `safeOvercommit` 4", 4, jobs);
        Outcome stock = trial(arena, "HTCondor", 1, jobs);
        Table.target(
                "twice HTCondor's jobs; it is %.2f times".formatted((double) ours.finished() / stock.finished()),
                ours.finished() >= 2 * stock.finished());
        Table.target("every job completes on its first start", ours.harmed() == 0);
    }

    /** A random draw from the folder's first file. */
    private static List<Pool.Spec> slice(Path folder) {
        try (Stream<Path> files = Files.list(folder)) {
            Path file = files.filter(one -> one.toString().endsWith(".csv.gz"))
                    .sorted()
                    .findFirst()
                    .orElseThrow(() -> new IOException(folder + " has no NAME.csv.gz"));
            List<Curve> curves = new ArrayList<>(Curve.read(file));
            curves.removeIf(curve -> curve.seconds() < LEAST_SECONDS);
            Collections.shuffle(curves, new Random(1));
            return IntStream.range(0, QUEUED)
                    .mapToObj(i -> scaled(curves.get(i % curves.size())))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The workload itself and its page tables take the last few MiB of a request. */
    private static Pool.Spec scaled(Curve curve) {
        int requestMiB = (int) curve.requestMiB() / MEMORY_SCALE;
        int[] mib = curve.mib();
        String list = IntStream.range(0, mib.length / STEPS)
                .map(second -> Arrays.stream(mib, second * STEPS, (second + 1) * STEPS)
                                .max()
                                .orElseThrow()
                        / MEMORY_SCALE)
                .mapToObj(Integer::toString)
                .collect(joining(","));
        return Pool.Spec.of("alice", requestMiB, "curve " + list + " " + Arena.AT + "grow " + (requestMiB - 4))
                .with("periodic_remove = (JobStatus == 1 && NumJobStarts > 0) || NumJobStarts > 1")
                .with("+Work = " + requestMiB * (mib.length / STEPS));
    }

    private static Outcome trial(Arena arena, String name, int ratio, List<Pool.Spec> specs) {
        Guest guest = arena.guest();
        Pool pool = arena.pool();
        pool.clear();
        arena.agent().enforce(guest, "'mode':'" + (ratio > 1 ? "hard" : "observe") + "','safeOvercommit':" + ratio);
        Await.until(
                "the extra memory",
                180,
                () -> (ratio > 1) == guest.succeeds("condor_config_val SLOTWARDEN_EXTRA_MEMORY"));
        pool.restartStartd("", "TotalSlotMemory == " + BASE_MIB * ratio);
        Await.until(
                "the startd's START",
                400,
                () -> (ratio > 1) == guest.succeeds("condor_config_val -startd START | grep -q slotwarden"));

        List<LabJob> jobs = new ArrayList<>();
        // A command line holds only so many curves.
        for (int from = 0; from < specs.size(); from += 65)
            jobs.addAll(pool.submit(specs.subList(from, from + 65).toArray(Pool.Spec[]::new)));
        Await.pause(WARM_UP_SECONDS * 1000L);
        String since = guest.run("date +%s");
        Await.pause(MEASURED_SECONDS * 1000L);
        List<Long> work = guest.run("condor_history -constraint 'JobStatus == 4 && CompletionDate > " + since
                        + " && CompletionDate <= " + since + " + " + MEASURED_SECONDS + "' -af Work")
                .lines()
                .map(Long::valueOf)
                .toList();

        guest.run("condor_rm -constraint 'JobStatus == 1 && NumJobStarts == 0'");
        Set<String> ids = guest.run("condor_q -allusers -constraint 'JobStatus == 2' -af:j JobStatus | cut -d' ' -f1")
                .lines()
                .collect(toSet());
        long growSeq = arena.agent().eventsAfter(null).stream()
                .mapToLong(Event::seq)
                .max()
                .orElse(0);
        pool.signal("grow");
        Await.until("the queue to empty", 1800, () -> {
            Await.pause(5000);
            return guest.run("condor_q -allusers -constraint 'JobStatus != 5' -af ProcId")
                    .isEmpty();
        });
        long completed = jobs.stream()
                .filter(job -> ids.contains(job.id()) && job.succeeded() && job.starts() == 1)
                .count();
        long cutShort = Long.parseLong(guest.run("cat /home/alice/job-*.log | grep -c '^004 \\|^012 ' || true"));
        long parked = arena.agent().eventsAfter(null).stream()
                .filter(event -> event.seq() > growSeq && event.finding().is(FindingKind.ACTION_PARK))
                .map(event -> event.finding().runId())
                .distinct()
                .count();
        Table.row(
                name,
                work.size(),
                work.stream().mapToLong(Long::longValue).sum() / 1024 / 60,
                ids.size(),
                parked,
                guest.run("awk '/oom_kill/ {print $2}' /proc/vmstat"),
                completed);
        return new Outcome(work.size(), cutShort + ids.size() - completed);
    }
}
