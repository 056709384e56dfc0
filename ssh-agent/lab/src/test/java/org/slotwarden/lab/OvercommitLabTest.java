package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.wire.Request;

/** Safe overcommit on HTCondor 25, on a node that hands out nine jobs of 256 MiB by itself. Each test goes on from the one before. */
@Tag("lab")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class OvercommitLabTest {
    private static final String AT = LabTest.AT;

    private static final int STOCK_JOBS = 9;

    private static String policy;
    private static Guest guest;
    private static Pool pool;
    private static AgentClient agent;
    private static List<LabJob> jobs;

    @BeforeAll
    static void boot() throws IOException {
        guest = Guest.boot(Layout.NEXT);
        pool = new Pool(guest);
        agent = AgentClient.of(guest);
        policy = "'mode':'hard','safeOvercommit':2.5,'htcondor':{'RESERVED_MEMORY':"
                + (pool.advertisedMiB() - STOCK_JOBS * 256) + "}";
    }

    @AfterAll
    static void close() {
        guest.close();
    }

    private static int claimed() {
        return Integer.parseInt(guest.run("condor_status -direct $(hostname) -af SlotType | grep -c Dynamic || true"));
    }

    private static String allowedMiB() {
        return guest.run("condor_status -direct $(hostname) -af SlotwardenAllowedMiB | head -n 1");
    }

    private static List<LabJob> submit(int count, String steps) {
        return pool.submit(
                Collections.nCopies(count, Pool.Spec.of("alice", 256, steps)).toArray(Pool.Spec[]::new));
    }

    private static void requireNoMoreThan(int claims) {
        for (int look = 0; look < 8; look++) {
            Await.pause(5000);
            assertThat(claimed()).isLessThanOrEqualTo(claims);
        }
    }

    @Test
    @Order(1)
    void jobsOfAnUnknownKindCountAtTheirWholeRequest() {
        pool.restartStartd(
                "NUM_SLOTS_TYPE_1 = 1\nSLOT_TYPE_1 = 100%\nSLOT_TYPE_1_PARTITIONABLE = true\nSLOT_TYPE_1_START = Owner != \"bob\"\nNEGOTIATOR_INTERVAL = 10",
                "SlotTypeID == 1");
        guest.run("condor_reconfig -daemon negotiator");
        agent.enforce(guest, policy);
        agent.awaitOpen("config.restart-pending", 120);
        guest.run("condor_restart -fast -daemon startd");
        Await.until("the extra memory", 180, () -> guest.succeeds("condor_status -af TotalMemory | grep -qx 5760"));

        List<LabJob> first = submit(10, "anon 80 0 sleep 70 await " + AT + "first");
        Await.until("the node to fill", 180, () -> claimed() == STOCK_JOBS);
        requireNoMoreThan(STOCK_JOBS);
        pool.signal("first");
        Await.until(
                "the first jobs to end",
                180,
                () -> first.stream().filter(LabJob::completed).count() >= STOCK_JOBS);
    }

    @Test
    @Order(2)
    void jobsOfAKnownKindArePackedAndTheSitesStartStillHolds() {
        LabJob refused = pool.submit(Pool.Spec.of("bob", 128, "sleep 1")).get(0);
        jobs = submit(14, "anon 80 0 await " + AT + "grow anon 160 0 sleep 20");
        Await.until("all to start", 400, () -> jobs.stream().allMatch(job -> job.starts() > 0));
        assertThat(jobs).allMatch(LabJob::undisturbed);
        assertThat(refused.starts()).isZero();
        guest.run("condor_rm bob");
    }

    @Test
    @Order(3)
    void aSilentAgentLetsNoExtraJobIn() {
        guest.run("systemctl stop slotwarden-agent");
        Await.until("the figure to lapse", 60, () -> allowedMiB().equals("0"));
        LabJob waiting = submit(1, "sleep 1").get(0);
        requireNoMoreThan(15);
        assertThat(waiting.starts()).isZero();
        guest.run("condor_rm " + waiting.id() + " && systemctl start slotwarden-agent");
        agent.enforce(guest, policy);
        jobs.forEach(agent::slot);
    }

    @Test
    @Order(4)
    void whenAllGrowToTheirRequestNoneIsKilledOrHeldAndAllComplete() {
        pool.signal("grow");
        for (LabJob job : jobs) Await.until("job " + job.id() + " to complete", 600, job::completed);
        assertThat(jobs)
                .allMatch(job -> job.hold().isEmpty() && job.starts() <= 2)
                .anyMatch(job -> job.starts() == 2);
        assertThat(guest.run("grep oom_kill /proc/vmstat")).isEqualTo("oom_kill 0");
        assertThat(agent.events(0))
                .extracting(event -> event.finding().kind())
                .doesNotContain("config.overcommit-bypassed");
        assertThat(agent.ask(new Request.GetRuns(1, 0L, null), RunRecord[].class))
                .extracting(RunRecord::name)
                .contains("job");
    }

    @Test
    @Order(5)
    void afterThePackageIsRemovedTheStartdKeepsToItsOwnMemory() {
        guest.run("dpkg -r slotwarden-agent");
        submit(STOCK_JOBS + 1, "sleep 600");
        Await.until("the node to fill", 180, () -> claimed() == STOCK_JOBS);
        requireNoMoreThan(STOCK_JOBS);
    }
}
