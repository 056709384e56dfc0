package org.slotwarden.daemon.condor;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.slotwarden.core.condor.schedd.HeldJob;
import org.slotwarden.core.condor.schedd.HeldJobs;
import org.slotwarden.core.condor.schedd.HeldList;
import org.slotwarden.core.condor.schedd.JobName;
import org.slotwarden.core.condor.schedd.JobStates;
import org.slotwarden.daemon.runtime.Commands;
import org.slotwarden.protocol.model.JobState;
import org.slotwarden.protocol.wire.Wire;

/** The schedd's queue through HTCondor's command-line tools. */
public final class QueueTools implements JobQueue {
    /** Skips huge hold reasons: a job's owner can set one of any length, which might not fit our heap. */
    private static final String HELD = "JobStatus == 5 && (size(HoldReason) > 65536) =!= true";

    private static final int LIST_SECONDS = 600;
    private static final int ACT_SECONDS = 300;
    private static final int ONE_JOB_SECONDS = 20;
    private static final int MAX_AD_BYTES = 256 << 10;
    /** The history is read from its end, and can be gigabytes long. */
    private static final int HISTORY_JOBS = 10_000;

    private static final Pattern TOTAL = Pattern.compile("result_total_(\\d) = (\\d+)");
    /** HTCondor's result codes for "error" and "permission denied". Other codes mean success, or that the job changed state. */
    private static final Set<String> FAILURES = Set.of("0", "5");

    @Override
    public void listHeld(Consumer<HeldJob> each) throws IOException {
        Commands.stream(
                LIST_SECONDS,
                List.of(
                        "condor_q",
                        "-allusers",
                        "-constraint",
                        HELD,
                        "-limit",
                        "" + HeldList.MAX_JOBS,
                        "-stream-results",
                        "-json",
                        "-attributes",
                        HeldJob.ATTRIBUTES),
                // A hold reason can be invalid UTF-8, which a Reader replaces but the JSON parser would refuse.
                output -> {
                    try (MappingIterator<JsonNode> ads =
                            Wire.JSON.readerFor(JsonNode.class).readValues(new InputStreamReader(output, UTF_8))) {
                        while (ads.hasNextValue()) {
                            HeldJob job = HeldJob.of(ads.nextValue());
                            if (job != null) each.accept(job);
                        }
                    }
                });
    }

    @Override
    public void release(HeldJobs jobs) throws IOException {
        act(ACT_SECONDS, "condor_release", jobs.constraint());
    }

    @Override
    public void remove(HeldJobs jobs) throws IOException {
        act(ACT_SECONDS, "condor_rm", jobs.constraint());
    }

    @Override
    public void release(JobName job) throws IOException {
        act(ONE_JOB_SECONDS, "condor_release", "JobStatus == 5 && " + job.constraint());
    }

    @Override
    public Optional<JobState> find(JobName job) throws IOException {
        return one(job, true, "condor_q", "-allusers", job.id());
    }

    @Override
    public Optional<JobState> findInHistory(JobName job) throws IOException {
        return one(
                job,
                false,
                "condor_history",
                "-constraint",
                job.constraint(),
                "-limit",
                "1",
                "-scanlimit",
                "" + HISTORY_JOBS);
    }

    private static Optional<JobState> one(JobName job, boolean inQueue, String... query) throws IOException {
        List<String> command = new ArrayList<>(List.of(query));
        command.addAll(List.of("-json", "-attributes", JobStates.ATTRIBUTES));
        ByteArrayOutputStream ads = new ByteArrayOutputStream();
        Commands.stream(ONE_JOB_SECONDS, command, output -> {
            ads.writeBytes(output.readNBytes(MAX_AD_BYTES));
            if (ads.size() == MAX_AD_BYTES) throw new IOException(query[0] + ": the job's ad is too long to read");
        });
        // With no job, the tools print nothing or an empty list.
        JsonNode ad = Wire.JSON.readTree(ads.toString(UTF_8)).path(0);
        return Optional.of(JobStates.of(ad, inQueue)).filter(job::names);
    }

    /** The tools exit with an error when no job matches, so go by the totals that they print. */
    private static void act(int seconds, String tool, String constraint) throws IOException {
        Commands.Result result = Commands.run(
                seconds, tool, "-totals", "-reason", "By an operator, through Slotwarden", "-constraint", constraint);
        List<MatchResult> totals = TOTAL.matcher(result.out()).results().toList();
        if (totals.isEmpty()) result.orThrow();
        for (MatchResult total : totals) {
            if (FAILURES.contains(total.group(1)) && !total.group(2).equals("0"))
                throw new IOException(tool + ": the schedd refused " + total.group(2) + " jobs");
        }
    }

    @Override
    public boolean clearing(HeldJobs jobs) throws IOException {
        return !Commands.run(
                        ACT_SECONDS,
                        "condor_q",
                        "-allusers",
                        "-constraint",
                        "JobStatus == 3 && " + jobs.ids(),
                        "-limit",
                        "1",
                        "-af",
                        "ProcId")
                .orThrow()
                .isBlank();
    }
}
