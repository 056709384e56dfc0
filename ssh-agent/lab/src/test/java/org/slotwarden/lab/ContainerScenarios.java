package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.model.SlotReport;

/** Docker and Apptainer jobs are measured and limited as plain jobs are. */
abstract class ContainerScenarios extends JobKindSteps {
    private static final String IMAGE = "/var/tmp/lab-image";
    /** Its registry is the guest itself, so that not even a mistaken pull looks elsewhere. */
    private static final String DOCKER_IMAGE = "localhost/lab:1";

    ContainerScenarios(SharedGuest shared) {
        super(shared);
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
                    """, "'mode':'hard'");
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

    private void awaitOpenScope(String scope) {
        Await.until(
                "systemd's limit to be lifted",
                30,
                () -> Long.parseLong(guest.run("systemctl show -P MemoryMax " + scope)
                                .replace("infinity", "0"))
                        > 4 * GIB);
    }

    /** After a reload, systemd writes a scope's limit again when the next unit starts beside the scope. */
    private void reloadSystemd() {
        guest.run("systemctl daemon-reload && systemd-run -q --wait true");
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
            assertHeldForItsOwnMemory(jobs.get(0), 256);
            assertThat(jobs.get(1).undisturbed()).isTrue();
            assertOnlyOurOwnKills();

            agent.policy("'mode':'hard','holdTimeoutSeconds':15");
            assertTheKernelEnds(jobs.get(1), "later", "silent");
            assertThat(recorded("oom."))
                    .extracting(Finding::jobId)
                    .containsExactly(jobs.get(0).id(), jobs.get(1).id());
            assertThat(recorded("containment.")).isEmpty();
            assertThat(recorded("job.not-judged")).isEmpty();
        });
    }

    @Test
    @RunsOn(Layout.V2)
    void aDockerJobPastItsRequestOutlivesAReloadOfSystemdAndAnUpgrade() {
        withDocker("systemd", () -> {
            agent.policy("'mode':'soft'");
            List<LabJob> jobs = pool.start(
                    inDocker("alice", "anon 50 0 await " + AT + "go anon 450 100 sleep 900"),
                    inDocker("bob", "anon 50 0 sleep 900"));
            List<String> scopes = jobs.stream()
                    .map(job -> agent.slot(job).cgroup().replaceFirst(".*/", ""))
                    .toList();
            // An update gives systemd Docker's limit again.
            awaitOpenScope(scopes.get(0));
            guest.run("docker update -m 256m " + scopes.get(0).replaceAll("docker-|\\.scope", ""));
            awaitOpenScope(scopes.get(0));
            pool.signal("go");
            awaitSlotUses(jobs.get(0), 500);

            reloadSystemd();
            Await.until(
                    "the ceiling to be back",
                    30,
                    () -> agent.slot(jobs.get(0)).kernelLimits().memory().bytes() < 4 * GIB);
            guest.run("dpkg -i /root/agent.deb");
            reloadSystemd();
            awaitSlotUses(jobs.get(0), 500);

            agent.policy("'mode':'observe'");
            awaitRecorded("action.ceiling-kept", 60);
            reloadSystemd();
            assertThat(jobs).allMatch(LabJob::undisturbed);
            assertThat(recorded("oom.")).isEmpty();
            assertThat(Long.parseLong(guest.run("systemctl show -P MemoryMax " + scopes.get(0))))
                    .isBetween(500 * MIB, 4 * GIB);
            assertThat(guest.run("systemctl show -P MemoryMax " + scopes.get(1)))
                    .isEqualTo(Long.toString(256 * MIB));
        });
    }

    @Test
    @RunsOn({Layout.V2, Layout.V1})
    void underDockersOtherDriverAJobIsHeldAndAKillIsNamed() {
        withDocker("cgroupfs", () -> {
            List<LabJob> jobs = pool.start(
                    inDocker("alice", cacheThenOverrun("read")),
                    inDocker("bob", "await " + AT + "later anon 900 100 sleep 600"));
            assertKeptItsCache(jobs.get(0), "read");
            pool.signal("go");
            assertHeldForItsOwnMemory(jobs.get(0), 256);

            agent.policy("'mode':'observe'");
            Await.until(
                    "Docker's limit to be back",
                    60,
                    () -> new Limit(256 * MIB)
                            .equals(agent.slot(jobs.get(1)).kernelLimits().memory()));
            pool.signal("later");
            Await.until("the second kill", 90, () -> recorded("oom.").size() > 1);
            assertThat(recorded("oom."))
                    .extracting(Finding::kind, Finding::jobId)
                    .containsOnly(
                            tuple("oom.job-limit", jobs.get(0).id()),
                            tuple("oom.job-limit", jobs.get(1).id()));
            assertThat(recorded("containment.")).isEmpty();

            jobs.get(1).awaitHold(120);
        });
    }

    @Test
    @RunsOn(Layout.NEXT)
    void anApptainerJobIsNoEscapeWhileItsImageIsTestedAndKeepsItsCacheAndIsHeld() {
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
            assertHeldForItsOwnMemory(job, 256);
            assertOnlyOurOwnKills();
            assertThat(recorded("containment.")).isEmpty();
        } finally {
            pool.clear();
            pool.configure("");
            guest.run("rm -r " + IMAGE);
        }
    }
}
