package org.slotwarden.lab;

import java.time.Duration;
import java.time.LocalDateTime;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A real job in the guest. Its fate comes from its event log, which is what its owner sees and costs little to read. */
public record LabJob(Guest guest, String user, String id) {
    public static final int HELD_BY_POLICY = 21;
    public static final int HELD_FOR_OOM = 34;

    private static final Pattern HOLD = Pattern.compile("(?m)^012 .*\n\\s*(.*)\n\\s*Code (\\d+)");

    /** A start, an eviction, a shadow's failure or a hold. */
    private static final Pattern EVENT = Pattern.compile("(?m)^(001|004|007|012) \\S+ (\\S+) (\\S+)");

    /** Why a job was held. */
    public record Hold(int code, String reason) {}

    /** The job's event log, as its owner reads it. */
    public String log() {
        return guest.run("cat /home/" + user + "/job-" + id + ".log");
    }

    private static long count(String log, String event) {
        return log.lines().filter(line -> line.startsWith(event + " ")).count();
    }

    public long starts() {
        return count(log(), "001");
    }

    /** Whether it has left the queue as Completed. */
    public boolean completed() {
        return count(log(), "005") > 0;
    }

    /** Whether it has ended by itself, with status 0. */
    public boolean succeeded() {
        return log().contains("Normal termination (return value 0)");
    }

    public boolean removed() {
        return count(log(), "009") > 0;
    }

    /** How long it ran in the tries that were cut short. */
    public long lostSeconds() {
        long lost = 0;
        LocalDateTime started = null;
        for (Matcher event = EVENT.matcher(log()); event.find(); ) {
            LocalDateTime at = LocalDateTime.parse(event.group(2) + "T" + event.group(3));
            if (started != null && !event.group(1).equals("001"))
                lost += Duration.between(started, at).toSeconds();
            started = event.group(1).equals("001") ? at : null;
        }
        return lost;
    }

    /** Whether it has started once, and has not been held, evicted or ended since. */
    public boolean undisturbed() {
        String log = log();
        return count(log, "001") == 1
                && Stream.of("004", "005", "007", "009", "012").allMatch(event -> count(log, event) == 0);
    }

    public Optional<Hold> hold() {
        Matcher match = HOLD.matcher(log());
        return match.find()
                ? Optional.of(new Hold(Integer.parseInt(match.group(2)), match.group(1)))
                : Optional.empty();
    }

    public Hold awaitHold(int seconds) {
        return Await.value("job " + id + " to be held", seconds, this::hold);
    }

    /** An attribute as condor_q prints it. */
    public String queued(String attribute) {
        return guest.run("condor_q " + id + " -af " + attribute);
    }

    /** The name of its first run's cgroup, below HTCondor's base. */
    private String cgroupName() {
        Matcher slot = Pattern.compile("SlotName: (\\S+)").matcher(log());
        if (!slot.find()) throw new IllegalStateException("job " + id + " has not started");
        String name = "_var_lib_condor_execute_" + slot.group(1);
        return guest.layout() == Layout.NEXT ? name + ".slice" : "condor" + name;
    }

    /** Its memory cgroup's directory. With CGROUP_ALL_DAEMONS, that lies in the cgroups of the startd and its starter. */
    public String cgroup() {
        String usual = guest.layout()
                        .pick("/sys/fs/cgroup/system.slice/condor.service/htcondor/", "/sys/fs/cgroup/memory/htcondor/")
                + cgroupName();
        if (guest.layout() != Layout.NEXT) return usual;
        return guest.run("ls -d /sys/fs/cgroup/system.slice/condor.service/STARTD*/STARTER*/htcondor/" + cgroupName()
                + " 2>/dev/null || echo " + usual);
    }

    /** The kernel's limit on it; {@code Long.MAX_VALUE} for none. */
    public long kernelLimitBytes() {
        String text = guest.run("cat " + cgroup() + guest.layout().pick("/memory.max", "/memory.limit_in_bytes"));
        return text.equals("max") || Long.parseLong(text) > 1L << 62 ? Long.MAX_VALUE : Long.parseLong(text);
    }

    /** A figure of its memory.stat, by its v2 key and its v1 key. */
    public long stat(String v2Key, String v1Key) {
        return Long.parseLong(
                guest.run("sed -n 's/^" + guest.layout().pick(v2Key, v1Key) + " //p' " + cgroup() + "/memory.stat"));
    }

    public boolean frozen() {
        return guest.succeeds(guest.layout()
                .pick(
                        "grep -qx 1 " + cgroup() + "/cgroup.freeze",
                        "grep -q FR /sys/fs/cgroup/freezer/htcondor/" + cgroupName() + "/freezer.state"));
    }
}
