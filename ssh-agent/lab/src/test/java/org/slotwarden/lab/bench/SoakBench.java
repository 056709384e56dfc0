package org.slotwarden.lab.bench;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slotwarden.lab.AgentClient;
import org.slotwarden.lab.Await;
import org.slotwarden.lab.Guest;
import org.slotwarden.lab.Pool;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;

/** Half an hour of jobs, policy changes and acknowledgements, while the agent, its link, its disk and its power fail. */
final class SoakBench {
    private static final long MINUTES = Long.parseLong(requireNonNullElse(System.getenv("SLOTWARDEN_MINUTES"), "30"));
    private static final int QUEUED = 8;
    private static final String FILLER = "/var/lib/slotwarden/filler";

    /** @param percent of the run */
    private record Step(int percent, Runnable action) {}

    private final Guest guest;
    private final Pool pool;
    private final AgentClient agent;
    private final Random random = new Random(8);
    private final List<Event> heard = new ArrayList<>();
    private final List<String> confirmed = new ArrayList<>();
    private final List<String> faults = new ArrayList<>();
    private final List<Long> residentMiB = new ArrayList<>();
    private String jobsAtTheCut = "";
    private long revision;
    private int lostRevisions;
    private int refused;

    private SoakBench(Arena arena) {
        guest = arena.guest();
        pool = arena.pool();
        agent = arena.agent();
    }

    static void run(Arena arena) {
        // The records get a file system of their own, since HTCondor would not survive a full one.
        arena.guest()
                .run(
                        "systemctl stop slotwarden-agent && truncate -s 64M /state && mke2fs -q -t ext4 /state && echo '/state /var/lib/slotwarden ext4 loop 0 0' >>/etc/fstab"
                                + " && systemctl daemon-reload && mount /var/lib/slotwarden && sync && systemctl start slotwarden-agent");
        arena.enter(Arena.Contender.OURS);
        new SoakBench(arena).soak();
    }

    private void soak() {
        // The agent is left alone for the last part, so that a leak has time to show.
        Deque<Step> steps = new ArrayDeque<>(List.of(
                new Step(5, this::killAgent),
                new Step(10, this::cutLink),
                new Step(14, this::killAgent),
                new Step(20, this::fillDisk),
                new Step(24, this::cutLink),
                new Step(27, () -> guest.run("rm " + FILLER)),
                new Step(33, this::killAgent),
                new Step(38, this::cutPower),
                new Step(47, this::killAgent),
                new Step(52, this::killAgent),
                new Step(60, this::cutLink),
                new Step(65, this::weigh),
                new Step(75, this::cutLink),
                new Step(82, this::weigh),
                new Step(90, this::cutLink),
                new Step(100, this::weigh)));
        long startNanos = System.nanoTime();
        for (int round = 0; !steps.isEmpty(); round++) {
            topUp();
            listen();
            boolean due = (System.nanoTime() - startNanos) * 100 / TimeUnit.MINUTES.toNanos(MINUTES)
                    >= steps.element().percent();
            // Each fault comes straight after a change has been confirmed.
            if (due) guest.run("sync -f /home");
            if (due || round % 4 == 0) change();
            if (due) steps.remove().action().run();
            else Await.pause(8000);
        }
        report();
    }

    private void topUp() {
        guest.succeeds("condor_rm -constraint 'Owner == \"bob\" && JobStatus == 5'");
        List<String> owners = guest.run("condor_q -allusers -af Owner").lines().toList();
        int room = QUEUED - Collections.frequency(owners, "alice");
        if (room > 0)
            pool.submit(IntStream.range(0, room)
                    .mapToObj(i -> ChurnBench.healthy("alice", random))
                    .toArray(Pool.Spec[]::new));
        if (!owners.contains("bob"))
            pool.submit(Pool.Spec.of("bob", 256, "sleep " + random.nextInt(40) + " anon 600 20 sleep 600"));
    }

    private void listen() {
        heard.addAll(agent.eventsAfter(
                heard.isEmpty() ? null : heard.get(heard.size() - 1).cursor()));
    }

    private void change() {
        if (agent.ask(new Request.GetPolicy(1), PolicyState.class).revision() < revision) lostRevisions++;
        String note = "change " + (confirmed.size() + refused);
        try {
            revision = agent.ask(
                            new Request.SetPolicy(
                                    1,
                                    Wire.JSON.createObjectNode().put("allowance", random.nextInt(16)),
                                    null,
                                    true,
                                    "lab",
                                    note,
                                    null),
                            PolicyState.class)
                    .revision();
            confirmed.add(note);
        } catch (IllegalStateException refusal) {
            refused++;
        }
        Optional<Event> incident = heard.stream()
                .filter(event -> event.type().equals(Event.OPENED))
                .reduce((earlier, later) -> later);
        try {
            if (incident.isEmpty()) return;
            agent.tell(new Request.Acknowledge(1, incident.get().seq(), "seen at " + note, "lab"));
            confirmed.add("seen at " + note);
        } catch (IllegalStateException refusal) {
            refused++;
        }
    }

    private void killAgent() {
        faults.add("agent kills");
        String pid = guest.run("pid=$(systemctl show -P MainPID slotwarden-agent); kill -9 $pid; echo $pid");
        Await.until("a new agent", 240, () -> !guest.succeeds("kill -0 " + pid) && agent.answers());
    }

    private void cutLink() {
        faults.add("link cuts");
        guest.reconnect();
    }

    private void fillDisk() {
        faults.add("full disk");
        guest.run("! cat /dev/zero >" + FILLER + "; sync " + FILLER
                + "; ! dd if=/dev/zero bs=1k oflag=append conv=notrunc of=" + FILLER);
    }

    private void cutPower() {
        faults.add("power cut");
        jobsAtTheCut = guest.run("cd /home/alice; grep -L '^005' job-*.log || true");
        guest.cutPower();
        Await.until("the agent after the power cut", 300, agent::answers);
    }

    private void weigh() {
        residentMiB.add(Long.parseLong(guest.run(
                        "awk '/^VmRSS/ {print $2}' /proc/$(systemctl show -P MainPID slotwarden-agent)/status"))
                / 1024);
    }

    private List<String> logsWith(String user, String pattern) {
        return guest.run("cd /home/" + user + "; grep -al '" + pattern + "' job-*.log || true")
                .lines()
                .toList();
    }

    private void report() {
        listen();
        List<Event> journal = agent.eventsAfter(null);
        List<String> audited = Stream.of(agent.ask(new Request.GetAudit(1, 0), Event[].class))
                .map(event -> requireNonNullElse(event.note(), ""))
                .toList();
        long lostEvents =
                heard.stream().filter(event -> !journal.contains(event)).count();
        long missedOrRepeated = IntStream.range(0, heard.size())
                .filter(i -> heard.get(i).seq() != i + 1)
                .count();
        long lostNotes =
                confirmed.stream().filter(note -> !audited.contains(note)).count();
        long harmed = logsWith("alice", "^012\\|Abnormal termination").size()
                + logsWith("alice", "^004").stream()
                        .filter(log -> !jobsAtTheCut.contains(log))
                        .count();
        int completed = logsWith("bob", "^005").size();
        Table.header("Figure", "Count");
        Table.row("Faults", Table.tally(faults));
        Table.row("Events heard; lost; missed or repeated", heard.size() + "; " + lostEvents + "; " + missedOrRepeated);
        Table.row(
                "Changes and acknowledgements confirmed; lost; refused",
                confirmed.size() + "; " + (lostNotes + lostRevisions) + "; " + refused);
        Table.row(
                "Jobs within their limit; held, killed or evicted",
                logsWith("alice", "^001").size() + "; " + harmed);
        Table.row(
                "Overrunning jobs; held; Completed",
                logsWith("bob", "^001").size() + "; " + logsWith("bob", "^012").size() + "; " + completed);
        Table.row("Agent's MiB resident, at 65%, 82% and 100% of the run", residentMiB);
        System.out.println();
        Table.target(
                "nothing that was heard or confirmed is lost",
                lostEvents + missedOrRepeated + lostNotes + lostRevisions == 0);
        Table.target("no job wrongly held, killed or Completed", harmed + completed == 0);
        Table.target("the agent's memory grows by less than a tenth", residentMiB.get(2) < residentMiB.get(0) * 1.1);
    }
}
