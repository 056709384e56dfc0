package org.slotwarden.daemon.condor.fix;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slotwarden.core.condor.schedd.JobName;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.daemon.condor.JobQueue;
import org.slotwarden.daemon.fix.Fixes;
import org.slotwarden.daemon.fix.Prepared;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.FixPlan;
import org.slotwarden.protocol.model.JobState;
import org.slotwarden.protocol.text.BadInputException;

/** The fix that releases one held job. It takes a global id, since every schedd counts its jobs from one. */
public record JobRelease(JobQueue queue) implements Fixes {
    @Override
    public Map<FindingKind, Preparer> preparers() {
        return Map.of(FindingKind.ACTION_RELEASE_JOB, (fix, now) -> prepare(fix));
    }

    private Prepared prepare(Fix fix) throws IOException {
        JobName name = JobName.parse(requireNonNullElse(fix.target(), ""));
        if (name.globalId() == null)
            throw new BadInputException("release-job needs the GlobalJobId of job " + name.id());
        JobState job = queue.find(name)
                .orElseThrow(() -> new BadInputException("job " + name.globalId() + " is not in this schedd's queue"));
        if (!job.held()) throw new BadInputException("job " + name.id() + " is not held; it is " + job.state());
        String which = "job " + name.id() + (job.owner() == null ? "" : " of " + job.owner());
        return new Prepared(
                new FixPlan(
                        List.of("Release " + which + ".", "It is held for: " + reason(job)),
                        List.of("Unless the cause is mended, it will run, fail and be held again.")),
                null,
                new Evidence()
                        .with("globalJobId", name.globalId())
                        .with("holdReason", job.holdReason())
                        .with("holdCode", job.holdCode())
                        .build(),
                (actor, reason) -> "Released " + which + ". " + release(name, job));
    }

    /** Releases the job and describes its new state. Reads the job again, since condor_release skips jobs that it cannot release. */
    private String release(JobName name, JobState before) throws IOException {
        queue.release(name);
        JobState after = queue.find(name).orElse(null);
        if (after == null) return "It has left the queue since.";
        if (!after.held()) return "It is " + after.state() + " now.";
        if (Objects.equals(after.sinceMillis(), before.sinceMillis()))
            throw new IOException("job " + name.id() + " is still held");
        throw new IOException("job " + name.id() + " was held again at once, for: "
                + reason(after).replaceFirst("\\.$", ""));
    }

    private static String reason(JobState job) {
        return requireNonNullElse(job.holdReason(), "no stated reason").replaceFirst("\\.?$", ".");
    }
}
