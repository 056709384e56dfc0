package org.slotwarden.daemon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.slotwarden.core.condor.jobs.JobAd;
import org.slotwarden.core.condor.jobs.JobAdReader;
import org.slotwarden.core.condor.jobs.JobAnswer;
import org.slotwarden.core.condor.jobs.JobHistory;
import org.slotwarden.core.condor.jobs.JobUsage;
import org.slotwarden.core.condor.jobs.OwnerSummary;
import org.slotwarden.core.condor.schedd.JobName;
import org.slotwarden.daemon.runtime.Commands;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.protocol.wire.Wire;

/** {@code slotwarden-agent job}. It runs HTCondor's own tools as whoever calls it, and needs no agent. */
record JobCommand(PrintWriter out, boolean json) {
    private static final int TIMEOUT_SECONDS = 60;
    private static final int RECENT_JOBS = 5000;
    private static final int SEARCHED_JOBS = 200_000;

    /** @param id a cluster id alone means the cluster's first job */
    void one(String id) throws IOException {
        JobName name = JobName.parse(id.matches("\\d+") ? id + ".0" : id);
        List<JobAd> found = new ArrayList<>();
        ask(found::add, "condor_q", "-allusers", "-constraint", name.constraint());
        if (found.isEmpty())
            ask(
                    found::add,
                    "condor_history",
                    "-constraint",
                    name.constraint(),
                    "-limit",
                    "1",
                    "-scanlimit",
                    "" + SEARCHED_JOBS);
        if (found.isEmpty())
            throw new BadInputException("job " + name.id() + " is not in this submit node's queue, nor among the last "
                    + Sizes.count((long) SEARCHED_JOBS) + " jobs of its history");
        JobAnswer answer = JobAnswer.of(JobUsage.of(found.get(0)));
        out.print(json ? Wire.pretty(answer) + "\n" : answer.text());
    }

    void recent(String user) throws IOException {
        if (!user.matches("[\\w.@-]+"))
            throw new BadInputException("cannot ask HTCondor about the user \"" + user + "\"; name one job instead");
        JobHistory history = new JobHistory();
        String own = "Owner == \"" + user + "\"";
        ask(
                ad -> history.add(JobUsage.of(ad)),
                "condor_q",
                "-allusers",
                "-constraint",
                own + " && JobStatus == 5",
                "-limit",
                "" + RECENT_JOBS);
        ask(
                ad -> history.add(JobUsage.of(ad)),
                "condor_history",
                "-constraint",
                own,
                "-limit",
                "" + RECENT_JOBS,
                "-scanlimit",
                "" + SEARCHED_JOBS);
        OwnerSummary summary = OwnerSummary.of(user, history);
        out.print(json ? Wire.pretty(summary.json()) + "\n" : summary.text());
    }

    private static void ask(Consumer<JobAd> each, String... query) throws IOException {
        List<String> command = new ArrayList<>(List.of(query));
        command.addAll(List.of("-json", "-attributes", JobAd.ATTRIBUTES));
        Commands.stream(
                TIMEOUT_SECONDS, command, output -> JobAdReader.read(new InputStreamReader(output, UTF_8), each));
    }
}
