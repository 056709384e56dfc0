package org.slotwarden.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.capacity.DailyTotals;
import org.slotwarden.core.capacity.NodeCapacity;
import org.slotwarden.daemon.files.SegmentedLog;
import org.slotwarden.protocol.model.CapacityDay;
import org.slotwarden.protocol.model.DayEvents;
import org.slotwarden.protocol.model.OvercommitTotals;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.model.RunRecordBuilder;

/** Gives a node of the demo two months of ended jobs. Some requests were cut a month ago, and one a week ago. Three nodes have enforced for twelve days. */
final class DemoHistory {
    private static final int DAYS = 60;
    private static final int RUN_DAYS = 30;
    private static final int CORES = 16;
    private static final int ENFORCED_DAYS = 12;
    private static final Set<String> ENFORCING = Set.of("wn004", "wn008", "wn011");
    private static final long MEMORY_MIB = 32 * 1024;

    private record JobClass(
            String owner,
            String group,
            String name,
            long oldRequestMiB,
            int cutDaysAgo,
            long requestMiB,
            int lowMiB,
            int highMiB) {}

    private static final List<JobClass> CLASSES = List.of(
            new JobClass("analysis", "group_physics", "fit", 2048, 30, 2048, 600, 1800),
            new JobClass("analysis", "group_physics", "skim", 4096, 30, 4096, 500, 900),
            new JobClass("simulation", "group_physics", "transport", 6144, 30, 4096, 2000, 3700),
            new JobClass("genomics", "group_biology", "align", 8192, 30, 4096, 1900, 2800),
            new JobClass("genomics", "group_biology", "assemble", 8192, 8, 5120, 1500, 3200),
            new JobClass("imaging", "group_astronomy", "stack", 2048, 30, 2048, 150, 550));

    private DemoHistory() {}

    /** Call before the node's agent starts. */
    static void write(SimulatedNode node, long nowMillis) {
        Random random = new Random(node.host().hashCode());
        SegmentedLog<CapacityDay> days =
                new SegmentedLog<>(node.state(), "capacity", 2, CapacityDay.class, CapacityDay::startMillis);
        SegmentedLog<RunRecord> runs =
                new SegmentedLog<>(node.state(), "runs", 2, RunRecord.class, RunRecord::lastSeenMillis);
        long today = nowMillis / CapacityDay.MILLIS;
        try {
            if (ENFORCING.contains(node.host())) storePolicy(node, "{\"mode\":\"hard\"}");
            for (long day = Math.max(0, today - DAYS); day < today; day++) {
                List<RunRecord> ended = dayOfRuns(day, today - day, random);
                long claimed = ended.size();
                days.add(
                        day * CapacityDay.MILLIS,
                        DailyTotals.plus(
                                        DailyTotals.plus(
                                                DailyTotals.plus(
                                                        DailyTotals.plus(DailyTotals.empty(day), ended),
                                                        overruns(node, day, today - day)),
                                                events(node, day, today - day)),
                                        new NodeCapacity(CORES, claimed, CORES - claimed, MEMORY_MIB * MIB),
                                        CapacityDay.MILLIS / 1000)
                                .withOvercommit(overcommit(node, today - day)));
                if (today - day < RUN_DAYS) for (RunRecord run : ended) runs.add(run.lastSeenMillis(), run);
            }
            days.flush();
            runs.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Stores a policy as if set long ago, so that the agent reports no change. */
    static void storePolicy(SimulatedNode node, String json) {
        try {
            node.state()
                    .replace(
                            "policy-state.json",
                            ("{\"format\":1,\"revision\":1,\"spared\":[],\"policy\":" + json + "}").getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Short jobs that the kernel killed, mostly for their cache. Once the node enforces, only real overruns remain, as holds. */
    private static List<RunRecord> overruns(SimulatedNode node, long day, long daysAgo) {
        Random random = new Random(day * 7919 + node.host().hashCode() * 104_729L);
        boolean enforcing = ENFORCING.contains(node.host());
        boolean holds = enforcing && daysAgo < ENFORCED_DAYS;
        int jobs = holds ? random.nextInt(3) : enforcing ? 4 + random.nextInt(5) : random.nextInt(5) / 4;
        long endMillis = day * CapacityDay.MILLIS;
        return Collections.nCopies(
                jobs,
                RunRecordBuilder.builder()
                        .runId("past")
                        .slot("slot1_1")
                        .owner("analysis@example.org")
                        .accountingGroup("group_physics.analysis@example.org")
                        .name("fit")
                        .cpus(1)
                        .provisionedBytes(2048 * MIB)
                        .startMillis(endMillis - 60_000)
                        .lastSeenMillis(endMillis)
                        .end(holds ? "held" : "oom-killed")
                        .build());
    }

    /** A file server was down for two hours three weeks ago. */
    private static DayEvents events(SimulatedNode node, long day, long daysAgo) {
        boolean outage = daysAgo == 21 && node.host().compareTo("wn007") < 0;
        return new DayEvents(
                outage ? 7200 : 0,
                outage
                        ? List.of(new DayEvents.Hangs("genomics@example.org", "group_biology.genomics@example.org", 3))
                        : List.of(),
                daysAgo == ENFORCED_DAYS && ENFORCING.contains(node.host())
                        ? List.of(new DayEvents.PolicyChange(
                                day * CapacityDay.MILLIS + 36_000_000, "mode from observe to hard"))
                        : List.of());
    }

    /** One node tried safe overcommit for a fortnight. */
    private static @Nullable OvercommitTotals overcommit(SimulatedNode node, long daysAgo) {
        long extraMiBSeconds = MEMORY_MIB * (60 + daysAgo * 37 % 40) * 864;
        return node.host().equals("wn002") && daysAgo > 3 && daysAgo <= 17
                ? new OvercommitTotals(
                        extraMiBSeconds, daysAgo * 53 % 400, daysAgo % 5 == 0 ? extraMiBSeconds / 200 : 0)
                : null;
    }

    /** Jobs that last a day each, so that few records fill the node's memory. */
    private static List<RunRecord> dayOfRuns(long day, long daysAgo, Random random) {
        List<RunRecord> ended = new ArrayList<>();
        long endMillis = day * CapacityDay.MILLIS;
        for (long freeMiB = MEMORY_MIB; freeMiB >= 2048; ) {
            JobClass job = CLASSES.get(random.nextInt(CLASSES.size()));
            long requestMiB = daysAgo < job.cutDaysAgo() ? job.requestMiB() : job.oldRequestMiB();
            if (requestMiB > freeMiB) continue;
            freeMiB -= requestMiB;
            double place = (random.nextDouble() + random.nextDouble()) / 2;
            long neededMiB = (long)
                    ((job.lowMiB() + place * (job.highMiB() - job.lowMiB())) * (random.nextInt(100) == 0 ? 1.7 : 1));
            String owner = job.owner() + "@example.org";
            ended.add(new RunRecord(
                    "past-" + day + "-" + ended.size(),
                    "slot1_" + (ended.size() + 1),
                    null,
                    null,
                    owner,
                    job.group() + "." + owner,
                    null,
                    1,
                    requestMiB * MIB,
                    Math.min(neededMiB, requestMiB) * MIB,
                    endMillis - CapacityDay.MILLIS,
                    endMillis,
                    neededMiB > requestMiB ? "oom-killed" : "left",
                    null,
                    job.name(),
                    CapacityDay.MILLIS * 9 / 10,
                    null,
                    null,
                    null,
                    null,
                    null));
        }
        return ended;
    }
}
