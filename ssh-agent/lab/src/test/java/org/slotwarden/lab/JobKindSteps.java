package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.MIB;

/** The steps and checks that scenarios with shells and with containers share. */
abstract class JobKindSteps extends LabTest {
    static final String JOB = "/usr/local/bin/job ";

    JobKindSteps(SharedGuest shared) {
        super(shared);
    }

    /** Writes more than its limit, reads that twice, and reports; overruns on the signal "go". */
    static String cacheThenOverrun(String report) {
        return "write data 400 mark read data read data report " + AT + report + " await " + AT
                + "go anon 900 100 sleep 600";
    }

    void assertKeptItsCache(LabJob job, String report) {
        assertThat(pool.numbers(report, 240)[1]).as("bytes read from disk").isLessThan(8 * MIB);
        Await.until("a sample with all its cache", 30, () -> agent.slot(job).cacheBytes() > 390 * MIB);
        assertThat(agent.slot(job).subCgroups()).isNull();
    }

    void awaitSlotUses(LabJob job, long mib) {
        Await.until(
                "job " + job.id() + " to use " + mib + " MiB",
                120,
                () -> agent.slot(job).usedBytes() >= (mib - 2) * MIB);
    }

    /** Runs a command as a user, until the scenario ends. */
    void inBackground(String user, String command) {
        guest.run("systemd-run -q --collect -u lab-shell-$$ --uid " + user + " --working-directory /home/" + user
                + " sh -c " + Guest.quote(command));
    }

    void inShell(LabJob job, String command) {
        inBackground(job.user(), "condor_ssh_to_job -auto-retry " + job.id() + " " + Guest.quote(command));
    }

    /** Stops the startd, and has the job overrun. */
    void assertTheKernelEnds(LabJob job, String signal, String processNames) {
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
}
