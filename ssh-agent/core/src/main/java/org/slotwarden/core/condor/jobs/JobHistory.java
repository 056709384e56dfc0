package org.slotwarden.core.condor.jobs;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorVersion;
import org.slotwarden.core.condor.jobs.JobAd.Attribute;
import org.slotwarden.core.sizing.PeakSums;
import org.slotwarden.protocol.model.ClassPeaks;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.BadInputException;

/** Aggregates many job ads for sizing advice. */
public final class JobHistory {
    private static final int MAX_VERSIONS = 1000;

    private final PeakSums peaks = new PeakSums();
    private final Map<String, Optional<CondorVersion>> versions = new HashMap<>();
    private final SortedMap<CondorVersion, Long> cacheCountedJobs = new TreeMap<>(CondorVersion.ORDER);
    private final Set<MemoryHold> holds = new LinkedHashSet<>();
    private @Nullable CondorVersion latest;
    private long jobs;
    private long usedJobs;
    private long truePeaks;
    private boolean anyRequest;

    /** Accepts concatenated lists, as from several schedds. */
    public static JobHistory read(Reader text) throws IOException {
        JobHistory history = new JobHistory();
        JobAdReader.read(text, ad -> history.add(JobUsage.of(ad)));
        if (history.jobs > 0 && !history.anyRequest)
            throw new BadInputException(
                    "no entry has RequestMemory or MemoryProvisioned; expected the output of condor_history");
        return history;
    }

    public void add(JobUsage job) {
        jobs++;
        anyRequest |= job.ad().has(Attribute.RequestMemory) || job.ad().has(Attribute.MemoryProvisioned);
        if (versions.size() > MAX_VERSIONS) versions.clear();
        CondorVersion version = versions.computeIfAbsent(
                        requireNonNullElse(job.ad().text(Attribute.CondorVersion), ""),
                        text -> Optional.ofNullable(job.version()))
                .orElse(null);
        boolean countsCache = version != null && version.countsCache(2);
        ClassPeaks one = job.peaks(countsCache);
        if (job.siteHold() != null) holds.add(job.siteHold());
        if (one == null) return;
        usedJobs++;
        peaks.add(one, job.retried());
        if (job.truePeak()) truePeaks++;
        else if (countsCache) cacheCountedJobs.merge(version, 1L, Long::sum);
        if (version != null && (latest == null || CondorVersion.ORDER.compare(version, latest) > 0)) latest = version;
    }

    /** The number of ads added, including ads that were unusable for advice. */
    public long jobs() {
        return jobs;
    }

    public List<ClassPeaks> classes() {
        return peaks.result();
    }

    public SubmitLines submitLines() {
        return new SubmitLines(latest, List.copyOf(holds));
    }

    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        if (jobs == 0) warnings.add("The file has no jobs.");
        cacheCountedJobs.forEach(
                (version, count) -> warnings.add(
                        Amounts.count(count, "job") + " came from HTCondor " + version
                                + ", which counts page cache as memory used. If the execute nodes ran it too, the advice may be too high."));
        if (latest == null && usedJobs > truePeaks)
            warnings.add("No job has a CondorVersion, so it is not known whether these figures count page cache.");
        if (usedJobs < jobs)
            warnings.add(
                    "Left out " + Amounts.count(jobs - usedJobs, "job")
                            + " that had no request or peak, or that failed or were ended for another reason than their own memory.");
        if (peaks.droppedJobs() > 0)
            warnings.add("Left out " + Amounts.count(peaks.droppedJobs(), "job")
                    + " of the smallest classes, because there are so many classes.");
        return warnings;
    }
}
