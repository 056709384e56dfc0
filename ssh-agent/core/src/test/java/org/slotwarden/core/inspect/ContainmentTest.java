package org.slotwarden.core.inspect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.model.SlotReport;

class ContainmentTest {
    private static final String SMALL = MadeUpNode.stat(10, 0, 0);
    private static final String AWAY = "/system.slice/condor.service";

    private final MadeUpNode node = new MadeUpNode(2).job(1, SMALL);

    @Test
    void whatIsMeantToBeOutsideIsNoFinding() {
        // A transfer plug-in, a Docker job's client, and a shell from condor_ssh_to_job after its job has gone.
        node.process(150, "curl_plugin", 100, 1000, AWAY).change("/proc/150/stat", " 101 ", " 150 ");
        node.starter(2, "").process(201, "docker", 200, 100, AWAY);
        node.starter(3, "").jobProcess(301, 300, "/htcondor/_x_slot1_3@wn/sshd.slice/sshd.scope");
        // A slice whose own list is empty, and an idle claim's cgroup.
        node.starter(4, "")
                .cgroup("/htcondor/_x_slot1_4@wn.slice", SMALL)
                .jobProcess(401, 400, "/htcondor/_x_slot1_4@wn.slice/_x_slot1_4@wn.scope");
        node.ad("'Name':'slot1_5@wn','State':'Claimed','Activity':'Idle'").cgroup(MadeUpNode.slot(5), SMALL);
        // A job that started a second ago, one that is exiting, and a starter that has yet to start its job.
        node.starter(999, "").cgroup(MadeUpNode.slot(999), SMALL).jobProcess(99_901, 99_900, AWAY);
        node.starter(6, "")
                .cgroup(MadeUpNode.slot(6), SMALL)
                .jobProcess(601, 600, "/")
                .change("/proc/601/stat", "601 0 0 0 ", "601 0 0 4 ");
        node.starter(7, "").cgroup(MadeUpNode.slot(7), SMALL);
        // A user's own copy of HTCondor.
        node.process(800, "condor_startd", 1, 1000, AWAY)
                .process(801, "condor_starter", 800, 1000, AWAY)
                .jobProcess(802, 801, AWAY);

        assertThat(node.findings("containment.")).isEmpty();
    }

    @Test
    void aHealthyNodeHasNoJobsCommandLineOrPagesRead() {
        node.inspect();
        assertThat(node.read)
                .filteredOn(path -> path.matches(".*(cmdline|environ|smaps.*)"))
                .containsExactly("/proc/100/cmdline");
    }

    @Test
    void aJobCannotHideBehindASubCgroupsName() {
        node.change("/proc/101/cgroup", "@wn", "@wn/sshd.slice").jobProcess(102, 101, AWAY);
        assertThat(node.finding("containment.").jobId()).isEqualTo("1.0");
    }

    @Test
    void anOrphanThatLeftIsFoundByItsSession() {
        node.jobProcess(102, 1, "/user.slice/run-1.scope").resident(101, 100).resident(102, 300);
        Finding finding = node.finding("containment.");
        assertThat(finding.summary())
                .startsWith("Job 1.0 has 1 of its 2 processes outside its slot's cgroup, in /user.slice/run-1.scope.");
        assertThat(finding.fix().action()).isEqualTo(Fix.ADOPT);
        assertThat(node.inspect().slots())
                .extracting(SlotReport::usedBytes, SlotReport::approximate)
                .containsExactly(tuple(400 * MIB, true));
    }

    @Test
    void onV1OneControllerIsEnoughAndLeavesTheFiguresExact() {
        MadeUpNode old = new MadeUpNode(1).job(1, "total_rss 5\ntotal_shmem 0\n");
        assertThat(old.findings("containment.")).isEmpty();
        old.change("/proc/101/cgroup", "freezer:" + MadeUpNode.slot(1), "freezer:/");
        assertThat(old.finding("containment.").summary()).contains("(controllers: freezer)", "still measured");
        assertThat(old.inspect().slots().get(0).approximate()).isNull();
    }

    @ParameterizedTest
    @CsvSource({"600, true, 0, false", "600, false, 0, false", "500, false, 0, true", "500, false, 200, false"})
    void forkedVforkedAndHandedBackPagesDoNotPutAnEscapedJobOver(
            long firstMiB, boolean forked, long handedBackMiB, boolean over) {
        node.starter(2, "")
                .cgroup(MadeUpNode.slot(2), SMALL)
                .jobProcess(201, 200, AWAY)
                .jobProcess(202, 201, AWAY)
                .jobProcess(203, 202, AWAY);
        for (int pid : List.of(201, 202, 203)) {

            long residentMiB = pid == 201 ? firstMiB : 600;
            node.resident(pid, residentMiB)
                    .put(
                            "/proc/" + pid + "/smaps_rollup",
                            "Pss_Anon: %d kB\nLazyFree: %d kB\n"
                                    .formatted((forked ? residentMiB / 3 : residentMiB) * 1024, handedBackMiB * 1024));
        }
        assertThat(node.findings("job.over-limit")).hasSize(over ? 1 : 0);
    }

    @Test
    void anAdOfTheSlotsLastJobIsNotBlamed() {
        node.starter(2, "").jobProcess(201, 200, AWAY).change("/proc/200/stat", " 200 0\n", " 90000 0\n");
        assertThat(node.finding("containment."))
                .extracting(Finding::slot, Finding::jobId, Finding::fix)
                .containsExactly("slot1_2", null, null);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "BASE_CGROUP =|25.0.13||BASE_CGROUP is empty",
                "|10.0.9||HTCondor 10.0.9 cannot use cgroup v2",
                "SLOTWARDEN_UNIT_DELEGATE = no|25.0.13||Delegate=no",
                "|25.0.13|12/25/26 10:00:00 (pid:100)     Cgroup /htcondor is not writeable, cannot use cgroups|A starter logged: Cgroup /htcondor is not writeable",
                "|25.0.13|12/25/26 10:00:00 (pid:77)     Cgroup /htcondor is not writeable, cannot use cgroups|show no cause",
                "|25.0.13|12/25/26 10:00:00 (pid:100) About to exec job Cgroup /x is not writeable, cannot use cgroups|show no cause"
            })
    void aNodeWithNoSlotCgroupsIsOneFindingWithItsCause(String config, String version, String log, String cause) {
        MadeUpNode bare = new MadeUpNode(2)
                .condor(version, 14_336)
                .config("" + config)
                .put("/log/StarterLog.slot1_1", log + "\n");
        bare.starter(1, "").jobProcess(101, 100, AWAY).starter(2, "").jobProcess(201, 200, AWAY);
        assertThat(bare.finding("containment.").summary())
                .startsWith("2 jobs run here without a slot cgroup")
                .contains(cause);
    }

    @Test
    void aLeftoverSaysWhatItsRemovalWillNotFree() {
        node.cgroup(MadeUpNode.slot(11), MadeUpNode.stat(0, 50, 700));
        assertThat(node.finding("containment."))
                .extracting(Finding::kind, Finding::slot)
                .containsExactly("containment.leftover", "slot1_11");
        assertThat(node.finding("containment.").summary()).contains("700 MiB of tmpfs files");
    }

    @Test
    void dyingCgroupsAreCountedOnBothVersions() {
        assertThat(node.put("/sys/fs/cgroup/cgroup.stat", "nr_descendants 40\nnr_dying_descendants 300\n")
                        .findings("containment."))
                .isEmpty();
        assertThat(node.put("/sys/fs/cgroup/cgroup.stat", "nr_dying_descendants 22563\n")
                        .finding("containment.dying")
                        .severity())
                .isEqualTo(Severity.ADVICE);
        assertThat(new MadeUpNode(1)
                        .put("/proc/cgroups", "cpu\t2\t9\t1\nmemory\t3\t61000\t1\n")
                        .finding("containment.dying")
                        .severity())
                .isEqualTo(Severity.WARNING);
    }
}
