package org.slotwarden.core.condor.schedd;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A fixed set of jobs. A job is covered only while it stays held.
 *
 * @param heldBySeconds a job held after this time has been released and held again, and is not covered
 */
public record HeldJobs(List<Range> ranges, long heldBySeconds) {
    /** A longer expression would cost the schedd more than the scan of its queue does. */
    private static final int MAX_RANGES_PER_BATCH = 250;

    /** Consecutive jobs of one cluster. */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    @JsonPropertyOrder({"cluster", "first", "last"})
    public record Range(int cluster, int first, int last) {
        long size() {
            return last - first + 1L;
        }
    }

    /** @param ids each has the cluster in its upper 32 bits and the process in its lower 32 */
    static HeldJobs of(long[] ids, long heldBySeconds) {
        Arrays.sort(ids);
        List<Range> ranges = new ArrayList<>();
        for (int from = 0, to; from < ids.length; from = to) {
            to = from + 1;
            while (to < ids.length && ids[to] <= ids[to - 1] + 1) to++;
            ranges.add(new Range((int) (ids[from] >> 32), (int) ids[from], (int) ids[to - 1]));
        }
        return new HeldJobs(ranges, heldBySeconds);
    }

    public long size() {
        return ranges.stream().mapToLong(Range::size).sum();
    }

    /** Up to {@code most} jobs, after skipping the first {@code skipped}. */
    public HeldJobs batch(long skipped, int most) {
        List<Range> batch = new ArrayList<>();
        long skip = skipped;
        long room = most;
        for (Range range : ranges) {
            if (room == 0 || batch.size() == MAX_RANGES_PER_BATCH) break;
            long taken = Math.min(room, range.size() - skip);
            if (taken > 0) {
                batch.add(new Range(
                        range.cluster(), (int) (range.first() + skip), (int) (range.first() + skip + taken - 1)));
                room -= taken;
            }
            skip = Math.max(0, skip - range.size());
        }
        return new HeldJobs(batch, heldBySeconds);
    }

    public boolean covers(HeldJob job) {
        return job.sinceSeconds() <= heldBySeconds
                && ranges.stream()
                        .anyMatch(range -> range.cluster() == job.cluster()
                                && job.process() >= range.first()
                                && job.process() <= range.last());
    }

    /** {@link #covers} as a constraint, which the schedd tests and acts on in one transaction. Only numbers are interpolated. */
    public String constraint() {
        return "JobStatus == 5 && EnteredCurrentStatus <= " + heldBySeconds + " && " + ids();
    }

    public String ids() {
        return "ClusterId >= %d && ClusterId <= %d && (%s)"
                .formatted(
                        ranges.get(0).cluster(),
                        ranges.get(ranges.size() - 1).cluster(),
                        ranges.stream()
                                .map(range -> "ClusterId == " + range.cluster() + " && ProcId >= " + range.first()
                                        + " && ProcId <= " + range.last())
                                .collect(joining(" || ")));
    }
}
