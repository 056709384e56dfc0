package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.wire.Wire;

/** Owners ask for themselves, and the advice that they get works. */
abstract class OwnerScenarios extends LabTest {
    /** More than advice needs: a job of a few seconds ends with no peak if the startd is busy, and is then left out. */
    private static final int JOBS_PER_STEP = 25;

    OwnerScenarios(SharedGuest shared) {
        super(shared);
    }

    private String asAlice(String command) {
        return guest.run("cd /home/alice && runuser -u alice -- " + command);
    }

    private void matchTheSite() {
        given(REAL_UPDATE_INTERVAL + "\nSTARTER_UPDATE_INTERVAL = 300", "");
        guest.run("slotwarden-agent policy set preset=match-this-site");
        Await.until("the cron job", 120, () -> guest.succeeds("pgrep -f '[p]eaks.ad'"));
    }

    private String answer(LabJob job) {
        Await.until(
                "the shadow to exit",
                60,
                () -> guest.run("condor_q " + job.id() + " -constraint 'JobStatus != 5' -af ProcId")
                        .isEmpty());
        return asAlice("slotwarden-agent job " + job.id());
    }

    private long truePeakMiB(LabJob job) throws IOException {
        JsonNode answer = Wire.JSON.readTree(asAlice("slotwarden-agent job --json " + job.id()));
        assertThat(answer.path("truePeak").asBoolean()).as(answer.toString()).isTrue();
        return answer.path("peakMiB").asLong();
    }

    @Test
    @RunsOn(Layout.V2)
    void aStartdThatPassesPeaksOnLateGetsNoneSoNoEarlyFigurePassesForTheTruePeak() {
        matchTheSite();
        LabJob job = ready("alice", 512, "anon 300 0 sleep 15");
        Await.pause(15_000);
        // A reconfig brings on the startd's regular update, which passes on whatever figure the startd has.
        guest.run("condor_reconfig -daemon startd");
        Await.pause(15_000);
        pool.signal("go");
        Await.until("the job to complete", 120, job::succeeded);

        assertThat(answer(job)).contains("It completed.", "The job has no peak from Slotwarden");
        assertThat(guest.run("slotwarden-agent policy knobs"))
                .contains("PUBLISH_PEAKS = true is not supported here: HTCondor 23.9.6");
    }

    @Test
    @RunsOn(Layout.NEXT)
    void anOverrunAReaderAndTheVictimOfAFullNodeEachGetTheRightAnswer() throws IOException {
        matchTheSite();
        List<LabJob> jobs = pool.start(
                Pool.Spec.of("alice", 256, "anon 50 0 sleep 15 anon 400 100 sleep 600"),
                Pool.Spec.of("alice", 512, "anon 60 0 write data 700 read data read data sleep 15"));
        jobs.get(0).awaitHold(120);
        assertThat(answer(jobs.get(0))).contains("It ran out of memory", "request_memory = 512 MB");
        assertThat(truePeakMiB(jobs.get(0))).isBetween(257L, 300L);
        Await.until("the reader to complete", 180, jobs.get(1)::succeeded);
        assertThat(answer(jobs.get(1))).contains("It completed.", "request_memory = 128 MB");
        assertThat(truePeakMiB(jobs.get(1))).isBetween(60L, 70L);

        LabJob victim = pool.start("alice", 1024, "anon 400 0 sleep 600");
        Await.pause(15_000);
        guest.run(
                "echo 1000 >/sys/kernel/mm/lru_gen/min_ttl_ms; systemd-run -q --unit lab-hog -p OOMScoreAdjust=-500 job anon 2450 0 sleep 5");
        victim.awaitHold(180);
        guest.succeeds("systemctl stop lab-hog; systemctl reset-failed; echo 0 >/sys/kernel/mm/lru_gen/min_ttl_ms");
        assertThat(answer(victim)).contains("the node was probably at fault").doesNotContain("Put these lines");
        assertThat(truePeakMiB(victim)).isBetween(400L, 410L);
    }

    @Test
    @RunsOn(Layout.NEXT)
    void aDagWithTwoUnlikeStepsGetsTwoPiecesOfAdviceAndCompletesWithThem() throws IOException {
        matchTheSite();
        Map<String, Integer> usedMiB = Map.of("split", 30, "align", 150);
        runDag("first", usedMiB, step -> "request_memory = 384\n");
        Map<String, String> lines = new HashMap<>();
        for (JsonNode one :
                Wire.JSON.readTree(asAlice("slotwarden-agent job --json")).path("classes")) {
            if (!one.path("name").asText().endsWith("_*")) continue;
            String step = one.path("name").asText().replace("_*", "");
            assertThat(one.path("jobs").asInt()).as(one.toString()).isEqualTo(jobsWithAPeak(step));
            assertThat(one.path("advisedMiB").asInt()).isBetween(usedMiB.get(step), 256);
            lines.put(step, one.path("submitLines").asText());
        }
        assertThat(lines).containsOnlyKeys(usedMiB.keySet());
        // One job of each step now needs more than any did.
        runDag("second", usedMiB, lines::get);
        assertThat(
                        guest.run(
                                "condor_history -constraint 'regexp(\"second\", JobBatchName) && NumJobStarts > 1' -af DAGNodeName | sort | xargs"))
                .isEqualTo("align_0 split_0");
    }

    private int jobsWithAPeak(String step) {
        String measured = "SlotwardenMemoryUsage > 0 || ResidentSetSize_RAW > 0";
        String names = guest.run("condor_history -constraint '" + measured + "' -af DAGNodeName");
        return (int) names.lines().filter(name -> name.startsWith(step + "_")).count();
    }

    private void runDag(String name, Map<String, Integer> usedMiB, Function<String, String> memoryLines) {
        StringBuilder dag = new StringBuilder();
        usedMiB.forEach((step, mib) -> {
            guest.write(
                    "/home/alice/" + step + ".sub",
                    "executable = /usr/local/bin/job\ntransfer_executable = false\narguments = anon $(mib) 0 sleep 9\nrequest_disk = 1M\n"
                            + memoryLines.apply(step) + "queue\n");
            for (int i = 0; i < JOBS_PER_STEP; i++)
                dag.append("JOB %1$s_%2$d %1$s.sub\nVARS %1$s_%2$d mib=\"%3$d\"\n"
                        .formatted(step, i, i == 0 && name.equals("second") ? 290 : mib));
        });
        guest.write("/home/alice/" + name + ".dag", dag.toString());
        asAlice("condor_submit_dag " + name + ".dag");
        Await.until("the DAG to end", 600, () -> {
            Await.pause(3000);
            return guest.succeeds("grep -q 'EXITING WITH STATUS' /home/alice/" + name + ".dag.dagman.out");
        });
        assertThat(guest.run("tail -n 1 /home/alice/" + name + ".dag.dagman.out"))
                .endsWith("STATUS 0");
    }
}
