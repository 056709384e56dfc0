package org.slotwarden.core.oom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.SlotNames;
import org.slotwarden.core.condor.StartdHistory;
import org.slotwarden.core.sample.EndedJob;
import org.slotwarden.core.sample.SlotUse;
import org.slotwarden.protocol.model.Finding;

class UnnamedKillTest {
    private static final String SLOT = "/htcondor/condor_x_slot1_1@wn1";
    private static final String AD = """
            [{"RemoteHost": "slot1_%s@wn1", "ClusterId": %d, "ProcId": 0, "User": "alice@wn1", "JobPid": %s,
              "ExitSignal": %s, "CompletionDate": %s, "RemoteWallClockTime": %s}]""";

    /** Process 500 was killed in slot1_1 in second 100. Each job is: slot, pid, signal, end, duration. */
    @ParameterizedTest
    @CsvSource({
        "its first process between two others, 1 400 0 100 9; 1 500 9 100 0; 1 600 9 101 1, 2.0",
        "a child of the only job, 1 490 0 101 5; 2 495 9 101 5; 1 600 0 110 8, 1.0",
        "a child as the slot changes hands, 1 400 0 100 9; 1 490 0 101 1,",
        "only an earlier job, 1 400 9 98 9,",
        "only a later job, 1 600 9 103 3,",
        "the same pid in another slot, 2 500 9 100 1,",
        "the same pid at another time, 1 500 9 200 1,",
        "the same pid in a job that was not killed, 1 500 0 100 1,",
        "a clock that points to the wrong job, 1 400 0 101 9; 1 490 0 120 5,",
        "no pid, 1 null 9 101 5,"
    })
    void aJobIsNamedOnlyWhenProcessIdsAndTimesAgree(String what, String jobs, String jobId) throws IOException {
        List<SlotUse> uses = new ArrayList<>();
        for (String job : jobs.split("; ", -1)) {
            String[] field = job.split(" ", -1);
            uses.addAll(
                    StartdHistory.parse(AD.formatted(field[0], uses.size() + 1, field[1], field[2], field[3], field[4]))
                            .stream()
                            .map(EndedJob::use)
                            .toList());
        }
        OomKill kill = new OomKill(
                1,
                1,
                OomKill.Scope.CGROUP,
                OomKill.Outcome.KILLED,
                SLOT,
                SLOT,
                500,
                "job",
                null,
                null,
                OomKill.Counter.MEMORY,
                Map.of(),
                MachineReport.NONE);
        KillContext context = new KillContext(2, 100_500L, null, null, null, CondorConfig.UNKNOWN, Map.of());
        Finding verdict =
                new UnnamedKill(kill, context, SLOT, 100_100, 100_900).verdictAmongUses(uses, SlotNames.CONDOR);
        if (jobId == null) assertThat(verdict).as(what).isNull();
        else
            assertThat(verdict)
                    .as(what)
                    .extracting(Finding::jobId, Finding::owner, Finding::slot)
                    .containsExactly(jobId, "alice@wn1", "slot1_1");
    }

    @Test
    void aHistoryThatWasCutShortIsNoAnswer() throws IOException {
        assertThat(StartdHistory.parse("")).isEmpty();
        assertThatIOException()
                .isThrownBy(() -> StartdHistory.parse("[" + "{},".repeat(StartdHistory.MAX_ADS - 1) + "{}]"));
    }
}
