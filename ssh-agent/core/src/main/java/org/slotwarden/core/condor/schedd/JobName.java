package org.slotwarden.core.condor.schedd;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.JobState;
import org.slotwarden.protocol.text.BadInputException;

/**
 * One job of a schedd, as a client has named it. Every part is safe in a command and in a ClassAd expression.
 *
 * @param globalId null if any job with this id will do
 */
public record JobName(int cluster, int process, @Nullable String globalId) {
    private static final Pattern ID = Pattern.compile("(\\d{1,10})\\.(\\d{1,10})");
    /** A schedd can be configured to omit the timestamp. */
    private static final Pattern GLOBAL_ID = Pattern.compile("[\\w@.:+-]{1,255}#" + ID + "(?:#\\d{1,19})?");

    private static final int MAX_QUOTED_CHARS = 300;

    /** Takes "4411.0" or "submit.example.org#4411.0#1798200000". */
    public static JobName parse(String text) {
        boolean global = text.contains("#");
        Matcher parts = (global ? GLOBAL_ID : ID).matcher(text);
        if (!parts.matches()
                || Math.max(Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2))) > Integer.MAX_VALUE)
            throw new BadInputException("the job is \"" + text.substring(0, Math.min(text.length(), MAX_QUOTED_CHARS))
                    + "\"; expected an id such as 4411.0, or a GlobalJobId");
        return new JobName(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)), global ? text : null);
    }

    public String id() {
        return cluster + "." + process;
    }

    public boolean names(JobState job) {
        return job.jobId().equals(id()) && (globalId == null || globalId.equals(job.globalJobId()));
    }

    /** {@link #names} as a ClassAd constraint. */
    public String constraint() {
        return "ClusterId == " + cluster + " && ProcId == " + process
                + (globalId == null ? "" : " && GlobalJobId =?= \"" + globalId + "\"");
    }
}
