package org.slotwarden.core.condor.site;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.slotwarden.core.policy.Mode;
import org.slotwarden.core.policy.Terms;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.Job;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Limit;

/** Running jobs whose kernel limit is not what HTCondor's configuration gives, as with a Docker wrapper that sets its own. */
public record OtherLimits(List<String> notes, List<Finding> warnings) {
    /** @param siteLimits by run id, the kernel limits that runs have without Slotwarden */
    public static OtherLimits of(List<Run> runs, Map<String, Limit> siteLimits, JobFate ours) {
        Map<Long, List<String>> idsByPercent = new TreeMap<>();
        List<String> cutShort = new ArrayList<>();
        for (Run run : runs) {
            Limit limit = siteLimits.get(run.id());
            Job job = run.job();
            if (limit == null || !limit.finite() || job == null || job.provisionedBytes() == null) continue;
            long percent = Math.round(100.0 * limit.bytes() / job.provisionedBytes());
            if (percent == JobFate.percent(ours.site().limit())) continue;
            idsByPercent.computeIfAbsent(percent, unused -> new ArrayList<>()).add(job.id());
            Terms terms = ours.policy().termsFor(job, job.provisionedBytes(), limit, job.cpus());
            if (terms.mode() == Mode.HARD && terms.limitBytes() < limit.bytes()) cutShort.add(job.id());
        }
        List<String> notes = idsByPercent.entrySet().stream()
                .limit(3)
                .map(group -> "These running jobs have a limit of " + group.getKey()
                        + "% of their request without Slotwarden: " + JobRules.list(group.getValue()) + ".")
                .toList();
        return new OtherLimits(
                notes,
                cutShort.isEmpty()
                        ? List.of()
                        : List.of(FindingKind.CONFIG_STRICTER.of(
                                "This policy holds jobs like these sooner than their own kernel limit would: "
                                        + JobRules.list(cutShort) + ".",
                                SiteWarnings.MATCH)));
    }
}
