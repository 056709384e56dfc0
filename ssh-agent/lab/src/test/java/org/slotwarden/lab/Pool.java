package org.slotwarden.lab;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The guest's HTCondor, as its users and its administrator see it. */
public final class Pool {
    private static final String SITE_FILE = "/etc/condor/config.d/50-site";

    private static final String QUEUE_LOG = "/var/spool/condor/job_queue.log";

    private final Guest guest;
    private String siteConfig = "";

    /** A job to submit. Its steps are the arguments of the lab's workload, job.c. */
    public record Spec(String user, int requestMiB, String steps, String more) {
        public static Spec of(String user, int requestMiB, String steps) {
            return new Spec(user, requestMiB, steps, "");
        }

        /** Adds a line to the submit file. */
        public Spec with(String line) {
            return new Spec(user, requestMiB, steps, more + line + "\n");
        }
    }

    public Pool(Guest guest) {
        this.guest = guest;
    }

    /** Replaces the site's own configuration. */
    public void configure(String text) {
        if (text.equals(siteConfig)) return;
        guest.write(SITE_FILE, text + "\n");
        guest.run("condor_reconfig -daemon startd");
        siteConfig = text;
    }

    /** The same, for settings that the schedd reads too. */
    public void configureAll(String text) {
        configure(text);
        guest.run("condor_reconfig -daemon schedd");
    }

    /**
     * With CGROUP_ALL_DAEMONS the startd gets no more of a processor than any one job. Where a dozen jobs share one that is
     * emulated, a reconfig then takes a minute.
     */
    public void favourStartd() {
        guest.run(
                "for weight in /sys/fs/cgroup/system.slice/condor.service/STARTD*/STARTD*/cpu.weight; do [ ! -e \"$weight\" ] || echo 10000 >\"$weight\"; done");
    }

    /** Queues jobs, and waits until each has started. */
    public List<LabJob> start(Spec... specs) {
        List<LabJob> jobs = submit(specs);
        for (LabJob one : jobs) Await.until("job " + one.id() + " to start", 180, () -> one.starts() > 0);
        return jobs;
    }

    /** Queues jobs that are held and could match nothing, and gives their cluster. */
    public String submitHeld(String user, int count) {
        return guest.run("cd /home/" + user
                        + " && printf 'executable = /bin/true\\nhold = true\\nrequirements = false\\nqueue " + count
                        + "\\n' | runuser -u " + user + " -- condor_submit -terse")
                .replaceFirst("(?s)\\..*", "");
    }

    /**
     * The same for thousands. Under emulation condor_submit queues some forty jobs a second, so it queues one, and the
     * stopped schedd's log gets copies of that job's records.
     */
    public String stageHeld(String user, int count) {
        String cluster = submitHeld(user, 1);
        guest.run("condor_off -daemon schedd");
        Await.until("the schedd to stop", 600, () -> !guest.succeeds("pgrep -x condor_schedd"));
        String job = guest.run("grep -a '^10[13] " + cluster + "\\.0 ' " + QUEUE_LOG) + "\n";
        StringBuilder copies = new StringBuilder();
        for (int process = 1; process < count; process++)
            copies.append(
                    job.replace(cluster + ".0", cluster + "." + process).replace("ProcId 0", "ProcId " + process));
        guest.write(Guest.SCRATCH + "/copies", copies.toString());
        guest.run("cat " + Guest.SCRATCH + "/copies >>" + QUEUE_LOG + " && condor_on -daemon schedd");
        Await.until(
                "the schedd to have read its queue",
                1800,
                () -> guest.succeeds(
                        "timeout 60 condor_q " + cluster + "." + (count - 1) + " -af JobStatus | grep -qx 5"));
        return cluster;
    }

    /** Sets what only a restart changes, and waits for a slot that shows it. */
    public void restartStartd(String setting, String shownBy) {
        guest.write("/etc/condor/config.d/40-size", setting + "\n");
        guest.run("condor_restart -fast -daemon startd");
        Await.until(
                "the new startd",
                180,
                () -> guest.succeeds(
                        "condor_status -constraint " + Guest.quote(shownBy) + " -af Name | grep -q slot1"));
    }

    /** The running startd's TotalMemory. */
    public long advertisedMiB() {
        return Long.parseLong(guest.run("condor_status -direct $(hostname) -af TotalMemory | head -n 1"));
    }

    public List<LabJob> submit(Spec... specs) {
        LabJob[] jobs = new LabJob[specs.length];
        for (String user : Arrays.stream(specs).map(Spec::user).distinct().toList()) {
            int[] own = IntStream.range(0, specs.length)
                    .filter(i -> specs[i].user().equals(user))
                    .toArray();
            StringBuilder file = new StringBuilder("""
                    executable = /usr/local/bin/job
                    transfer_executable = false
                    should_transfer_files = yes
                    transfer_output_files = ""
                    request_disk = 1M
                    log = job-$(Cluster).$(Process).log
                    """);
            // On v1 a job runs for a moment before HTCondor moves it into its cgroup, hence the pause. A stopwatch gets
            // none.
            for (int i : own)
                file.append("arguments = %s\nrequest_memory = %d\n%squeue\n"
                        .formatted(
                                (specs[i].steps().startsWith("mark") ? "" : "sleep 1 ") + specs[i].steps(),
                                specs[i].requestMiB(),
                                specs[i].more()));
            String cluster = guest.run("cd /home/" + user + " && printf %s " + Guest.quote(file.toString())
                            + " | _CONDOR_SUBMIT_PREVENT_MULTI_QUEUE=false runuser -u " + user
                            + " -- condor_submit -terse")
                    .replaceFirst("(?s)\\..*", "");
            for (int process = 0; process < own.length; process++)
                jobs[own[process]] = new LabJob(guest, user, cluster + "." + process);
        }

        return List.of(jobs);
    }

    public LabJob start(String user, int requestMiB, String steps) {
        return start(Spec.of(user, requestMiB, steps)).get(0);
    }

    /** Removes every job, and every file that they left. */
    public void clear() {
        guest.succeeds("condor_rm -all");
        Await.until("the last starter to exit", 120, () -> !guest.succeeds("pgrep -x condor_starter"));
        // An interactive job writes in its home. A later job would reuse that file's cache, which is charged elsewhere.
        guest.run("rm -rf " + Guest.SCRATCH + "/* /slow/* /home/*/data");
    }

    /** Makes a file that jobs wait for. */
    public void signal(String name) {
        guest.run("touch " + Guest.SCRATCH + "/" + name);
    }

    /** Waits for a file that a job writes, and gives the numbers in it. */
    public long[] numbers(String name, int seconds) {
        String text = Await.value(
                name,
                seconds,
                () -> Optional.of(guest.run("cat " + Guest.SCRATCH + "/" + name + " 2>/dev/null || true"))
                        .filter(read -> !read.isEmpty()));
        return Arrays.stream(text.split("\\s+", -1)).mapToLong(Long::parseLong).toArray();
    }
}
