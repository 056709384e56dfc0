package org.slotwarden.daemon.publish;

import static java.util.stream.Collectors.groupingBy;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.capacity.NodeCapacity;
import org.slotwarden.core.run.Run;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.NodeHealth;
import org.slotwarden.protocol.model.OvercommitTotals;
import org.slotwarden.protocol.model.RunStates;
import org.slotwarden.protocol.model.ScheddReport;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.wire.Wire;

/** A node in Prometheus's text format. Every label's values are our own words or file servers' names, so no job can add a series. */
final class Metrics {
    private static final int MAX_SERVERS = 8;
    private static final Pattern SERVER = Pattern.compile("[\\w.:,@\\[\\]-]{1,200}");

    private final Map<String, Long> incidents = new TreeMap<>();
    private final Map<String, Long> actions = new TreeMap<>();

    Metrics() {
        // Start at 0: Prometheus sees no increase in a counter that first appears at 1.
        for (FindingKind kind : FindingKind.values())
            if (kind.killsJob() || kind == FindingKind.OOM_NESTED) incidents.put(kind.id(), 0L);
        for (FindingKind kind : List.of(FindingKind.ACTION_HOLD, FindingKind.ACTION_REQUEUE))
            actions.put(kind.id(), 0L);
    }

    void count(Event event) {
        if (event.type().equals(Event.OPENED)) incidents.merge(event.finding().kind(), 1L, Long::sum);
        if (event.type().equals(Event.ACTION)) actions.merge(event.finding().kind(), 1L, Long::sum);
    }

    /** @param enforcing whether samples still reach the enforcement loop */
    String text(Snapshot snapshot, boolean enforcing) {
        Text text = new Text();
        text.family("info", "The agent's release and mode.").add(1L, "version", Wire.RELEASE, "mode", snapshot.mode());
        text.family("sample_timestamp_seconds", "When the agent last sampled the node.")
                .add(snapshot.atMillis() / 1000);
        text.family("loop_healthy", "Whether samples reach the enforcement loop.")
                .add(enforcing ? 1L : 0L);
        text.family("policy_revision", "The revision in force.")
                .add(snapshot.policy().revision());
        text.family("node_closed", "Whether Slotwarden keeps the node closed to new jobs.")
                .add(snapshot.health().closed() == null ? 0L : 1L);

        text.family("findings", "Open findings.");
        for (Severity severity : Severity.values())
            snapshot.findings().stream()
                    .filter(finding -> finding.severity() == severity)
                    .collect(groupingBy(Finding::kind, TreeMap::new, Collectors.counting()))
                    .forEach((kind, count) -> text.add(count, "kind", kind, "severity", severity.label()));
        text.family("incidents_total", "Incidents opened since the agent started.");
        incidents.forEach((kind, count) -> text.add(count, "kind", kind));
        text.family("actions_total", "Actions taken since the agent started.");
        actions.forEach((kind, count) -> text.add(count, "kind", kind));

        Map<String, Long> states = new TreeMap<>(Map.of(RunStates.RUNNING, 0L));
        snapshot.runs().forEach(run -> states.merge(snapshot.state(run), 1L, Long::sum));
        text.family("jobs", "Jobs on the node.");
        states.forEach((state, count) -> text.add(count, "state", state));
        text.family("jobs_provisioned_bytes", "What the jobs were given, where that is known.")
                .add(sum(snapshot, Run::provisionedBytes));
        text.family("jobs_memory_bytes", "What the jobs have, where that is known.")
                .add(sum(snapshot, run -> run.shownMemory().privateBytes()), "type", "private")
                .add(sum(snapshot, run -> run.shownMemory().sharedBytes()), "type", "shared")
                .add(sum(snapshot, run -> run.shownMemory().lockedBytes()), "type", "locked")
                .add(sum(snapshot, run -> run.shownMemory().swapBytes()), "type", "swap")
                .add(sum(snapshot, run -> run.shownMemory().cacheBytes()), "type", "cache");

        NodeCapacity capacity = snapshot.capacity();
        if (capacity != null) {
            text.family("offered_bytes", "The memory that the startd hands out.")
                    .add(capacity.offeredBytes());
            text.family(
                            "cores",
                            "The cores that the startd hands out; a starved one is idle for lack of unclaimed memory.")
                    .add(capacity.claimedCores(), "state", "claimed")
                    .add(capacity.starvedCores(), "state", "starved")
                    .add(
                            Math.max(0, capacity.offeredCores() - capacity.claimedCores() - capacity.starvedCores()),
                            "state",
                            "free");
        }
        if (snapshot.admission().allowance() != null) {
            OvercommitTotals totals = snapshot.admission().totals();
            NodeHealth.Overcommitted claims = snapshot.health().overcommitted();
            text.family("overcommit_extra_bytes", "What jobs claim beyond what the node hands out by itself.")
                    .add(claims == null ? 0 : claims.claimedBytes() - claims.baseBytes());
            text.family(
                            "overcommit_work_mib_seconds_total",
                            "Requests times run time, of the extra work that ran and of the work that requeues lost.")
                    .add(totals.extraMiBSeconds(), "type", "extra")
                    .add(totals.lostMiBSeconds(), "type", "lost");
            text.family("overcommit_parked_seconds_total", "How long jobs have been parked.")
                    .add(totals.parkedSeconds());
        }
        text.family("jobs_unused_bytes", "What the jobs were given and are not using now.")
                .add(sum(
                        snapshot,
                        run -> run.provisionedBytes() == null || run.judgedBytes() == null
                                ? null
                                : Math.max(0, run.provisionedBytes() - run.judgedBytes())));
        text.family("stuck_on_server", "Stuck jobs and programs, by the file server that they wait for.");
        snapshot.findings().stream()
                .map(finding -> finding.evidence().get("server") instanceof String server
                                && SERVER.matcher(server).matches()
                        ? server
                        : null)
                .filter(Objects::nonNull)
                .collect(groupingBy(server -> server, TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .limit(MAX_SERVERS)
                .forEach(server -> text.add(server.getValue(), "server", server.getKey()));
        ScheddReport schedd = snapshot.health().schedd();
        if (schedd != null) {
            text.family("schedd_jobs", "Jobs in the schedd's queue.")
                    .add(schedd.heldJobs(), "status", "held")
                    .add(schedd.idleJobs(), "status", "idle")
                    .add(schedd.runningJobs(), "status", "running");
            text.family("schedd_queue_log_bytes", "The size of job_queue.log.").add(schedd.queueLogBytes());
            text.family("schedd_query_workers", "The schedd's forked query workers.")
                    .add((long) schedd.workers());
        }
        return text.lines.toString();
    }

    /** Null if there are jobs and none has the figure. */
    private static @Nullable Long sum(Snapshot snapshot, Function<Run, @Nullable Long> figure) {
        return snapshot.runs().stream()
                .map(figure)
                .filter(Objects::nonNull)
                .reduce(Long::sum)
                .orElse(snapshot.runs().isEmpty() ? 0L : null);
    }

    private static final class Text {
        final StringBuilder lines = new StringBuilder();
        private String name = "";

        Text family(String suffix, String help) {
            name = "slotwarden_" + suffix;
            lines.append("# HELP " + name + " " + help + "\n# TYPE " + name
                    + (name.endsWith("_total") ? " counter\n" : " gauge\n"));
            return this;
        }

        /** An unknown value has no series. */
        Text add(@Nullable Long value, String... labels) {
            StringJoiner pairs = new StringJoiner(",", "{", "}").setEmptyValue("");
            for (int i = 0; i < labels.length; i += 2) pairs.add(labels[i] + "=\"" + labels[i + 1] + "\"");
            if (value != null) lines.append(name + pairs + " " + value + "\n");
            return this;
        }
    }
}
