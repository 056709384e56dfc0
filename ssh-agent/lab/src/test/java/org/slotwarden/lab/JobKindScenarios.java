package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.model.ProcessReport;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.model.SubCgroupReport;

/** Shells, containers and pilots are measured and limited as plain jobs are. */
abstract class JobKindScenarios extends LabTest {
    private static final String JOB = "/usr/local/bin/job ";
    private static final String IMAGE = "/var/tmp/lab-image";
    /** Its registry is the guest itself, so that not even a mistaken pull looks elsewhere. */
    private static final String DOCKER_IMAGE = "localhost/lab:1";

    JobKindScenarios(SharedGuest shared) {
        super(shared);
    }

    /** Writes more than its limit, reads that twice, and reports; overruns on the signal "go". */
    private static String cacheThenOverrun(String report) {
        return "write data 400 mark read data read data report " + AT + report + " await " + AT
                + "go anon 900 100 sleep 600";
    }

    private void assertKeptItsCache(LabJob job, String report) {
        assertThat(pool.numbers(report, 240)[1]).as("bytes read from disk").isLessThan(8 * MIB);
        Await.until("a sample with all its cache", 30, () -> agent.slot(job).cacheBytes() > 390 * MIB);
        assertThat(agent.slot(job).subCgroups()).isNull();
    }

    private static void assertHeldWithOurReason(LabJob job, int limitMiB) {
        LabJob.Hold hold = job.awaitHold(150);
        assertThat(hold.code()).as(hold.reason()).isEqualTo(LabJob.HELD_BY_POLICY);
        assertThat(hold.reason()).contains("of its own memory", "the limit is " + limitMiB + " MiB");
    }

    private void awaitSlotUses(LabJob job, long mib) {
        Await.until(
                "job " + job.id() + " to use " + mib + " MiB",
                120,
                () -> agent.slot(job).usedBytes() >= (mib - 2) * MIB);
    }

    /** Runs a command as a user, until the scenario ends. */
    private void inBackground(String user, String command) {
        guest.run("systemd-run -q --collect -u lab-shell-$$ --uid " + user + " --working-directory /home/" + user
                + " sh -c " + Guest.quote(command));
    }

    private void inShell(LabJob job, String command) {
        inBackground(job.user(), "condor_ssh_to_job -auto-retry " + job.id() + " " + Guest.quote(command));
    }

    private LabJob interactive(String user, int requestMiB, String steps) {
        guest.write(
                AT + "interactive",
                "request_memory = " + requestMiB + "\nrequest_disk = 1M\nlog = job-$(Cluster).$(Process).log\nqueue\n");
        inBackground(user, "echo " + JOB + steps + " | condor_submit -interactive " + AT + "interactive");
        String id = Await.value(
                "the interactive job",
                90,
                () -> Optional.of(guest.run("condor_q -allusers -constraint InteractiveJob -af ClusterId"))
                        .filter(cluster -> !cluster.isEmpty()));
        return new LabJob(guest, user, id + ".0");
    }

    /**
     * On v1, what an interactive job forks before HTCondor has moved it stays outside its cgroup, so it has really escaped.
     * This setting has each job wait for the move.
     */
    private String waitForCgroup() {
        guest.write(AT + "contained", """
                #!/bin/sh
                until grep -q devices:/htcondor/ /proc/$$/cgroup; do sleep 0.2; done
                exec "$@"
                """);
        guest.run("install " + AT + "contained /usr/local/bin/");
        return "USER_JOB_WRAPPER = /usr/local/bin/contained";
    }

    private String shellFreezer(LabJob job) {
        return layout() == Layout.NEXT
                ? job.cgroup().replaceFirst("\\.slice$", "/sshd.slice/cgroup.events")
                : job.cgroup().replace("/memory/", "/freezer/")
                        + layout().pick("/sshd/cgroup.events", "/sshd/freezer.state");
    }

    @Test
    void aShellKeepsItsCacheAndIsFrozenAndHeldWithItsJob() {
        given(layout() == Layout.V1 ? waitForCgroup() : "", "'mode':'hard'");
        LabJob alone = interactive("alice", 256, cacheThenOverrun("read"));
        LabJob visited = pool.start("bob", 256, "anon 150 0 sleep 900");
        inShell(visited, JOB + "anon 60 0 await " + AT + "go anon 80 0 sleep 600");
        assertKeptItsCache(alone, "read");
        awaitSlotUses(visited, 210);
        assertThat(agent.report().slots())
                .extracting(SlotReport::jobId)
                .containsExactlyInAnyOrder(alone.id(), visited.id());

        String shellFrozen = "grep -qx 'frozen 1\\|FROZEN' " + shellFreezer(visited);
        agent.act(agent.slot(visited).runId(), "freeze", null, null);
        Await.until("both to be frozen", 30, () -> visited.frozen() && guest.succeeds(shellFrozen));
        guest.run("systemctl kill -s KILL slotwarden-agent");
        Await.until("both to be thawed", 30, () -> !visited.frozen() && !guest.succeeds(shellFrozen));
        Await.until("the next agent", 120, agent::answers);
        awaitSlotUses(visited, 210);
        agent.slot(alone);

        // The visited job and its shell are each within the limit.
        pool.signal("go");
        assertHeldWithOurReason(alone, 256);
        assertHeldWithOurReason(visited, 256);
        assertThat(recorded("oom.")).isEmpty();
        assertThat(recorded("containment.")).isEmpty();
    }

    @Test
    void aShellGetsItsLimitBackAndAKillThereIsTheSlots() {
        given("", "'mode':'hard'");
        LabJob job = pool.start("alice", 256, "sleep 900");
        inShell(job, JOB + "write data 300 anon 50 0 await " + AT + "go anon 400 100 sleep 600");
        awaitSlotUses(job, 50);
        given("", "'mode':'observe'");
        Await.until(
                "HTCondor's limit to be back",
                60,
                () -> job.kernelLimitBytes() == 256 * MIB
                        && new Limit(256 * MIB)
                                .equals(agent.slot(job).kernelLimits().memory()));

        pool.signal("go");
        assertThat(awaitRecorded("oom.", 90))
                .extracting(Finding::kind, Finding::jobId)
                .containsExactly("oom.job-limit", job.id());
    }

    @Test
    void theKernelEndsAJobWithItsShellWhenTheStartdIsSilent() {
        given("", "'mode':'hard','holdTimeoutSeconds':15");
        LabJob job = pool.start("alice", 256, "name visited anon 150 0 sleep 900");
        inShell(job, JOB + "name visitor anon 60 0 await " + AT + "go anon 80 0 sleep 600");
        awaitSlotUses(job, 210);

        assertTheKernelEnds(job, "go", "visited|visitor");
    }

    /** Stops the startd, and has the job overrun. */
    private void assertTheKernelEnds(LabJob job, String signal, String processNames) {
        guest.run("pkill -STOP -x condor_startd");
        try {
            pool.signal(signal);
            awaitRecorded("action.fallback", 90);
            Await.until(
                    "its processes to be killed",
                    60,
                    () -> !guest.succeeds("pgrep -r R,S,D -x '" + processNames + "'"));
        } finally {
            guest.run("pkill -CONT -x condor_startd");
        }
        job.awaitHold(120);
        assertThat(job.completed()).isFalse();
        assertThat(recorded("action.failed")).isEmpty();
    }

    @Test
    void aPayloadAtItsPilotsLimitLeavesThePilotRunning() {
        given("", "'mode':'hard'");
        guest.write(AT + "pilot", layout().pick("""
                #!/bin/sh
                cd /sys/fs/cgroup$(sed 's/^0:://; s,/[^/]*[.]scope$,,' /proc/self/cgroup) && mkdir pilot small && echo $$ >pilot/cgroup.procs || exit 1
                echo +memory >cgroup.subtree_control && echo 64M >small/memory.max || exit 1
                """, """
                #!/bin/sh
                sleep 2; cd /sys/fs/cgroup/memory$(sed -n 's/.*:memory://p' /proc/self/cgroup) && mkdir small && echo 64M >small/memory.limit_in_bytes || exit 1
                """) + """
                /usr/local/bin/job name sibling anon 100 0 await /run/lab/grow anon 900 100 sleep 600 &
                sh -c 'echo $$ >small/cgroup.procs; exec /usr/local/bin/job name payload await /run/lab/go anon 200 0'
                wait
                """);
        guest.run("cp " + AT + "pilot /usr/local/bin/ && chmod 755 /usr/local/bin/pilot");
        LabJob pilot = pool.start(Pool.Spec.of("alice", 512, "none").with("executable = /usr/local/bin/pilot"))
                .get(0);
        Await.until(
                "the payload",
                60,
                () -> agent.slot(pilot).processes().stream()
                        .anyMatch(process -> process.name().equals("payload")
                                && process.cgroup().equals("small")));
        assertThat(agent.slot(pilot).subCgroups())
                .filteredOn(sub -> sub.path().equals("small"))
                .singleElement()
                .matches(sub -> sub.limit().bytes() == 64 * MIB && sub.usedBytes() < 8 * MIB);
        pool.signal("go");
        Finding kill = awaitRecorded("oom.", 60);
        assertThat(kill.kind()).isEqualTo("oom.nested");
        assertThat(kill.jobId()).isEqualTo(pilot.id());
        Await.pause(8000);
        assertThat(pilot.undisturbed()).isTrue();
        assertThat(agent.slot(pilot).processes())
                .extracting(ProcessReport::name)
                .contains("pilot", "sibling")
                .doesNotContain("payload");
        assertThat(recorded("oom.")).hasSize(1);
        List<SubCgroupReport> left = agent.slot(pilot).subCgroups();
        if (layout() == Layout.V1) assertThat(left).isNull();
        else assertThat(left).extracting(SubCgroupReport::path).containsExactly("pilot");

        pool.signal("grow");
        assertHeldWithOurReason(pilot, 512);
        assertThat(recorded("containment.")).isEmpty();
    }

    private void makeImage() {
        guest.run("mkdir -p " + IMAGE + " && cd " + IMAGE
                + " && mkdir -p usr/local/bin bin etc proc sys dev tmp var/tmp run/lab"
                + " && cp " + JOB + "usr/local/bin && cp --parents -L /bin/sh $(ldd /bin/sh | grep -o '/[^ ]*') ."
                + " && touch etc/passwd etc/group");
    }

    private void awaitStartdHas(String attribute) {
        Await.until(
                "the startd to offer " + attribute,
                240,
                () -> guest.succeeds("condor_status -af " + attribute + " | grep -qx true"));
    }

    /** The startd probes Docker at each reconfig, which under emulation makes a hold slow. */
    private void withDocker(String driver, Runnable scenario) {
        makeImage();
        guest.run(
                "systemd-run -q --collect -u lab-dockerd -p Type=notify -p Delegate=yes dockerd --exec-opt native.cgroupdriver="
                        + driver + " && tar -C " + IMAGE + " -c . | docker import - " + DOCKER_IMAGE);
        try {
            given("""
                    DOCKER = /usr/bin/docker
                    DOCKER_PERFORM_TEST = false
                    DOCKER_TRUST_LOCAL_IMAGES = true
                    DOCKER_VOLUMES = LAB
                    DOCKER_VOLUME_DIR_LAB = /run/lab
                    DOCKER_MOUNT_VOLUMES = LAB
                    """, "'mode':'hard','holdTimeoutSeconds':150");
            awaitStartdHas("HasDocker");
            scenario.run();
        } finally {
            // After it has held a container that the kernel killed, a slow starter of 23.9.6 waits 40 minutes for its
            // shadow.
            if (layout() != Layout.NEXT) guest.run("condor_rm -all; sleep 10; pkill -KILL -x condor_starter; true");
            pool.clear();
            pool.configure("");
            guest.run(
                    "docker ps -aq | xargs -r docker rm -f; docker rmi -f $(docker images -q); systemctl stop lab-dockerd; rm -r "
                            + IMAGE);
        }
    }

    private static Pool.Spec inDocker(String user, String steps) {
        return Pool.Spec.of(user, 256, steps)
                .with("universe = docker")
                .with("docker_image = " + DOCKER_IMAGE)
                .with("docker_network_type = none");
    }

    @Test
    void aDockerJobKeepsItsCacheThroughARestartAndIsHeldWhenItOverruns() {
        withDocker("systemd", () -> {
            guest.run("docker run -d --network none -m 64m " + DOCKER_IMAGE + " " + JOB + "anon 20 0 sleep 900");
            List<LabJob> jobs = pool.start(
                    inDocker("alice", cacheThenOverrun("read")),
                    inDocker("bob", "name silent anon 200 0 await " + AT + "later anon 100 0 sleep 900"));
            assertKeptItsCache(jobs.get(0), "read");
            awaitSlotUses(jobs.get(1), 200);
            // HTCondor 23.9.6 leaves the shell in its daemons' cgroup.
            if (layout() == Layout.NEXT) {
                inShell(jobs.get(1), JOB + "anon 20 0 sleep 900");
                awaitSlotUses(jobs.get(1), 220);
            }
            guest.run("systemctl restart slotwarden-agent");
            Await.until("the next agent", 120, agent::answers);
            jobs.forEach(agent::slot);
            assertThat(agent.report().slots())
                    .extracting(SlotReport::jobId)
                    .containsExactlyInAnyOrder(jobs.get(0).id(), jobs.get(1).id());

            pool.signal("go");
            assertHeldWithOurReason(jobs.get(0), 256);
            assertThat(jobs.get(1).undisturbed()).isTrue();
            assertThat(recorded("oom.")).isEmpty();

            agent.policy("'mode':'hard','holdTimeoutSeconds':15");
            assertTheKernelEnds(jobs.get(1), "later", "silent");
            assertThat(recorded("oom."))
                    .extracting(Finding::jobId)
                    .containsExactly(jobs.get(1).id());
            assertThat(recorded("containment.")).isEmpty();
            assertThat(recorded("job.not-judged")).isEmpty();
        });
    }

    @Test
    void underDockersOtherDriverAJobIsHeldAndAKillIsNamed() {
        withDocker("cgroupfs", () -> {
            List<LabJob> jobs = pool.start(
                    inDocker("alice", cacheThenOverrun("read")),
                    inDocker("bob", "await " + AT + "later anon 900 100 sleep 600"));
            assertKeptItsCache(jobs.get(0), "read");
            pool.signal("go");
            assertHeldWithOurReason(jobs.get(0), 256);

            agent.policy("'mode':'observe'");
            Await.until(
                    "Docker's limit to be back",
                    60,
                    () -> new Limit(256 * MIB)
                            .equals(agent.slot(jobs.get(1)).kernelLimits().memory()));
            pool.signal("later");
            awaitRecorded("oom.", 90);
            assertThat(recorded("oom."))
                    .extracting(Finding::kind, Finding::jobId)
                    .containsOnly(tuple("oom.job-limit", jobs.get(1).id()));
            assertThat(recorded("containment.")).isEmpty();

            jobs.get(1).awaitHold(120);
        });
    }

    @Test
    void anApptainerJobIsNoEscapeWhileItsImageIsTestedAndKeepsItsCacheAndIsHeld() {
        assumeTrue(layout() == Layout.NEXT, "only this guest has Apptainer");
        makeImage();
        guest.write(IMAGE + "/.test", "#!/bin/sh\nexec " + JOB + "name image-test await " + AT + "tested\n");
        guest.run("cd " + IMAGE + " && install -D .test .singularity.d/test");
        try {
            given("SINGULARITY = /usr/bin/apptainer\nSINGULARITY_BIND_EXPR = \"/run/lab\"", "'mode':'hard'");
            awaitStartdHas("HasSingularity");
            LabJob job = pool.submit(Pool.Spec.of("alice", 256, cacheThenOverrun("read"))
                            .with("container_image = " + IMAGE + "/")
                            .with("transfer_container = false"))
                    .get(0);
            Await.until("the image's test", 180, () -> guest.succeeds("pgrep -x image-test"));
            // A process counts as escaped from ten seconds on.
            Await.pause(11_000);
            assertThat(guest.run("slotwarden-agent inspect --json"))
                    .contains(job.id())
                    .doesNotContain("containment.");
            pool.signal("tested");

            assertKeptItsCache(job, "read");
            assertThat(guest.run("ls /proc/$(pgrep -xn job)/root/"))
                    .as("the job's root")
                    .doesNotContain("boot");
            pool.signal("go");
            assertHeldWithOurReason(job, 256);
            assertThat(recorded("oom.")).isEmpty();
            assertThat(recorded("containment.")).isEmpty();
        } finally {
            pool.clear();
            pool.configure("");
            guest.run("rm -r " + IMAGE);
        }
    }

    @Test
    void withACgroupForEachDaemonNewJobsGetTheirCeilingsAtOnce() {
        assumeTrue(layout() == Layout.NEXT, "CGROUP_ALL_DAEMONS came with 24.8");
        restartCondor("CGROUP_ALL_DAEMONS = true");
        try {
            given("CGROUP_ALL_DAEMONS = true", "'mode':'hard'");
            LabJob first = pool.start("bob", 256, "sleep 900");
            assertThat(agent.slot(first).cgroup()).contains("/STARTER_");
            Await.until("a ceiling", 30, () -> first.kernelLimitBytes() > 300 * MIB);

            // Each reaches HTCondor's limit four seconds after its start, and the second round reuses the slots' names.
            for (int round = 0; round < 2; round++) {
                List<LabJob> jobs =
                        pool.submit(Collections.nCopies(3, Pool.Spec.of("alice", 128, "anon 150 40 sleep 600"))
                                .toArray(Pool.Spec[]::new));
                for (LabJob job : jobs) assertHeldWithOurReason(job, 128);
            }
            assertThat(first.undisturbed()).isTrue();
            assertThat(recorded("oom.")).isEmpty();
            assertThat(recorded("containment.")).isEmpty();
        } finally {
            pool.clear();
            restartCondor("");
        }
    }

    private void restartCondor(String siteConfig) {
        pool.configure(siteConfig);
        guest.run("systemctl restart condor");
        Await.until("HTCondor's slots", 180, () -> guest.succeeds("condor_status | grep -q slot1"));
    }
}
