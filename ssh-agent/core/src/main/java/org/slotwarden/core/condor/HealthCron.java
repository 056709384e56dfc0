package org.slotwarden.core.condor;

import java.util.List;
import org.slotwarden.protocol.wire.Wire;

/** The STARTD_CRON job that copies the agent's health attributes into the startd's ads. */
public final class HealthCron {
    public static final String FILE = "health.ad";
    public static final int PERIOD_SECONDS = 60;
    static final String JOB_LIST = "STARTD_CRON_JOBLIST";
    static final String NAME = "SLOTWARDEN";

    private HealthCron() {}

    /** Appends to STARTD_CRON_JOBLIST, so the site's own cron jobs keep running. */
    static String lines() {
        return """
        %1$s = $(%1$s) %2$s
        STARTD_CRON_%2$s_EXECUTABLE = /bin/cat
        STARTD_CRON_%2$s_ARGS = %3$s/%4$s
        STARTD_CRON_%2$s_MODE = Periodic
        STARTD_CRON_%2$s_PERIOD = %5$d""".formatted(JOB_LIST, NAME, Wire.RUN_DIRECTORY, FILE, PERIOD_SECONDS);
    }

    static boolean listed(String jobList, String job) {
        return List.of(jobList.split("[,\\s]+", -1)).contains(job);
    }
}
