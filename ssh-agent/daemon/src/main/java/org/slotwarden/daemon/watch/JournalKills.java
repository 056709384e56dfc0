package org.slotwarden.daemon.watch;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.stream.Stream;
import org.slotwarden.core.oom.KernelRecord;
import org.slotwarden.core.oom.KillLedger;
import org.slotwarden.core.oom.KillerLogParser;
import org.slotwarden.core.oom.OomKill;
import org.slotwarden.core.oom.OomLogParser;
import org.slotwarden.core.oom.OomVerdict;
import org.slotwarden.core.oom.UserspaceKill;
import org.slotwarden.core.run.Run;
import org.slotwarden.daemon.journal.IncidentTracker;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.node.NodeAccess;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.runtime.Trigger;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;

/** Records the kills that only systemd's journal has: kills by services such as earlyoom, and kills before the last reboot. */
final class JournalKills {
    private static final int MAX_KILLS = 200;
    private static final long LAST_BOOT_MILLIS = 7 * 86_400_000L;
    /** Wide, because the time of a kill in an old kernel record is derived from the uptime, which drifts. */
    private static final long SAME_KILL_MILLIS = 6 * 3_600_000;
    /** Below this share of available memory, jobs' pids are noted: earlyoom acts at a tenth, and names only the process. */
    private static final double LOW_SHARE = 0.25;

    private record Logged(long epochMillis, UserspaceKill kill) {}

    private final NodeAccess node;
    private final KillLedger ledger;
    private final IncidentTracker incidents;
    private final Journal journal;
    private final Scheduler clock;
    private final Lane lane;
    private final BlockingQueue<Logged> waiting = new ArrayBlockingQueue<>(MAX_KILLS);
    private volatile boolean earlyoomRuns;

    /** @param lane the sampler's lane, which owns the ledger and the incident tracker */
    JournalKills(
            NodeAccess node,
            KillLedger ledger,
            IncidentTracker incidents,
            Journal journal,
            Scheduler clock,
            Lane lane) {
        this.node = node;
        this.ledger = ledger;
        this.incidents = incidents;
        this.journal = journal;
        this.clock = clock;
        this.lane = lane;
    }

    /** Follows this boot's journal, and reads the previous boot's. Blocks. */
    void start() {
        KillerLogParser parser = new KillerLogParser();
        Trigger arrived = new Trigger(lane, this::recordNew);
        node.signals().followKillers(entry -> {
            if (KillerLogParser.EARLYOOM.equals(entry.killer())) earlyoomRuns = true;
            UserspaceKill kill = parser.accept(requireNonNullElse(entry.killer(), ""), entry.message());
            if (kill != null && waiting.offer(new Logged(entry.epochMillis(), kill))) arrived.pull();
        });
        if (clock.epochMillis() - node.source().facts().bootMillis() < LAST_BOOT_MILLIS) readLastBoot();
    }

    void sampled(Sampler.Sampled sampled) {
        Long available = sampled.node().memory().availableBytes();
        Long total = sampled.node().memory().totalBytes();
        if (!earlyoomRuns || available == null || total == null || available > total * LOW_SHARE) return;
        for (Run run : sampled.runs()) {
            Set<Integer> pids = run.cgroup() == null ? Set.of() : node.source().pids(run.cgroup());
            if (!pids.isEmpty() && pids.size() <= KillLedger.MAX_PIDS) ledger.notePids(run.id(), pids);
        }
    }

    private void recordNew() {
        Set<String> recorded = incidents.instantKeys();
        for (Logged logged; (logged = waiting.poll()) != null; ) {
            Run run =
                    ledger.victimOf(logged.kill(), clock.steadyMillis() - (clock.epochMillis() - logged.epochMillis()));
            record(logged.kill().verdict(run, logged.epochMillis()), recorded);
        }
    }

    private void readLastBoot() {
        OomLogParser kernel = new OomLogParser();
        KillerLogParser killers = new KillerLogParser();
        Deque<Finding> found = new ArrayDeque<>();
        try {
            node.signals().readLastBoot(entry -> {
                if (entry.killer() == null) {
                    OomKill kill = kernel.accept(new KernelRecord(
                            0, entry.epochMillis(), entry.message().replace("\n", "\\x0a")));
                    if (kill != null) found.add(OomVerdict.ofReport(kill, entry.epochMillis()));
                } else {
                    UserspaceKill kill = killers.accept(entry.killer(), entry.message());
                    if (kill != null) found.add(kill.verdict(null, entry.epochMillis()));
                }
                if (found.size() > MAX_KILLS) found.remove();
            });
        } catch (IOException noEarlierBoot) {
            // What was read before the failure still counts.
        }
        if (!found.isEmpty()) lane.execute(() -> recordEarlier(found));
    }

    private void recordEarlier(Collection<Finding> kills) {
        List<Finding> known = journal.events()
                .map(Event::finding)
                .filter(finding -> finding.is(FindingKind.Family.OOM))
                .toList();
        Set<String> recorded = incidents.instantKeys();
        for (Finding kill : kills) {
            if (kill.is(FindingKind.OOM_USERSPACE) || known.stream().noneMatch(other -> sameKill(kill, other)))
                record(kill.withSummary(kill.summary() + " That was before the node's last reboot."), recorded);
        }
    }

    private static boolean sameKill(Finding kill, Finding other) {
        return Stream.of("pid", "process")
                        .allMatch(key -> Objects.equals(
                                kill.evidence().get(key), other.evidence().get(key)))
                && Math.abs(killedMillis(kill) - killedMillis(other)) < SAME_KILL_MILLIS;
    }

    private void record(Finding kill, Set<String> recorded) {
        String key = "journal:" + killedMillis(kill) + ":"
                + kill.evidence().getOrDefault("pid", kill.evidence().get("victimCgroup"));
        if (!recorded.contains(key)) incidents.instant(key, kill, killedMillis(kill));
    }

    private static long killedMillis(Finding kill) {
        return kill.evidence().get("killedMillis") instanceof Long millis ? millis : 0;
    }
}
