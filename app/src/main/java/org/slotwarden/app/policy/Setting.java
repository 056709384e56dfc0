package org.slotwarden.app.policy;

import java.util.Arrays;
import java.util.List;
import org.slotwarden.core.closing.ClosingRule;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.protocol.model.Fix;

/**
 * One key of a policy, as the editor shows it.
 *
 * @param unit empty if the value has none
 * @param choices empty for a value that is typed
 */
public record Setting(String key, String title, String unit, List<String> choices, String help) {
    public static final String OVERRIDES = "overrides";
    public static final String FIXES = "automaticFixes";

    public static final String CLOSE_ON = PolicyJson.CLOSE_ON;
    private static final List<String> FLAG = List.of("false", "true");
    private static final String SIZE = "size";

    /** The settings that an override can also set. */
    public static final List<Setting> RULE = List.of(
            choice(
                    "mode",
                    "Slotwarden's mode",
                    List.of("observe", "soft", "hard"),
                    "Only record an overrun, allow it while the node has room, or hold the job."),
            choice(
                    "limitBase",
                    "Limit starts from",
                    List.of("provisioned", "htcondor"),
                    "The slot's memory, or the limit that HTCondor gave the job. With none, the job is only observed."),
            typed("factor", "Factor", "×", "Multiplies what the limit starts from."),
            typed("allowance", "Allowance", SIZE, "Added to every job's limit."),
            typed("allowancePerCore", "Allowance per core", SIZE, "Added once for each of the job's cores."),
            typed("graceSeconds", "Grace time", "seconds", "How long a job may stay over its limit in hard mode."),
            choice(
                    "swap",
                    "Swap",
                    List.of("ignore", "count", "forbid"),
                    "With ignore, a job at its limit is paged out where the site allows swap. With forbid, it gets no more swap."));

    public static final List<Setting> NODE = List.of(
            typed("nodeReserve", "Minimum free", SIZE, "The node is short when less than this is available…"),
            typed("nodeReservePercent", "Minimum free, %", "% of memory", "…or less than this, whichever is larger."),
            choice(
                    "requeueWhenShort",
                    "Requeue when short",
                    FLAG,
                    "If no job is over its limit, requeue the one that loses least work."),
            typed(
                    "maxEndingsPerHour",
                    "End at most",
                    "jobs an hour",
                    "For overruns, and as many again for a node that is short. Holds past HTCondor's own limit do not count."),
            typed(
                    "holdTimeoutSeconds",
                    "Time for a hold",
                    "seconds",
                    "After this the kernel's OOM killer takes the job instead."),
            choice(
                    PolicyJson.HOLD_CODE,
                    "Hold code",
                    Arrays.stream(HoldCode.values()).map(HoldCode::label).toList(),
                    "With auto, a job that HTCondor gave a limit gets HTCondor's own code, 34, so release rules still work."),
            typed(
                    PolicyJson.SAFE_OVERCOMMIT,
                    "Safe overcommit",
                    "× memory",
                    "Above 1, the node takes extra jobs while their real use leaves room, and parks or requeues some if it runs short."),
            choice(
                    "allowRequeues",
                    "Allow requeues",
                    FLAG,
                    "Set this to false if a rule on your submit nodes could remove a job that starts again."),
            typed(
                    "overcommitRatio",
                    "Site's overcommit",
                    "× memory",
                    "How much the site's own MEMORY setting may hand out before that is a finding."),
            typed("heldFloodJobs", "A flood is", "held jobs", "How many held jobs on a schedd raise a finding."),
            choice(FIXES, "Automatic fixes", Fix.HARMLESS, "Made without an operator. None of them ends a job."));

    public static final List<Setting> CLOSING = List.of(
            choice(
                    CLOSE_ON,
                    "Close for",
                    ClosingRule.ALLOWED,
                    "The node takes no new jobs until the cause has stayed away for a while. Running jobs are left alone."),
            typed(
                    "maxClosedPercent",
                    "Close at most",
                    "% of the pool",
                    "Further sick nodes stay open, and say so. One node may always close."));

    public static final List<Setting> KNOBS =
            Arrays.stream(Knob.values()).map(Setting::of).toList();

    private static Setting typed(String key, String title, String unit, String help) {
        return new Setting(key, title, unit, List.of(), help);
    }

    private static Setting choice(String key, String title, List<String> choices, String help) {
        return new Setting(key, title, "", choices, help);
    }

    private static Setting of(Knob knob) {
        String key = PolicyJson.KNOB_PREFIX + knob;
        String name = knob.name();
        return switch (knob) {
            case RESERVED_MEMORY ->
                typed(key, name, SIZE, "Kept back from jobs for the node's services. It needs a startd restart.");
            case MEMORY -> typed(key, name, SIZE, "What the startd takes the node to have. It needs a startd restart.");
            case CGROUP_MEMORY_LIMIT_POLICY ->
                choice(
                        key,
                        name,
                        List.of("none", "soft", "hard"),
                        "HTCondor's own limit, for jobs that Slotwarden only observes.");
            case CGROUP_IGNORE_CACHE_MEMORY ->
                choice(key, name, FLAG, "Leaves most page cache out of MemoryUsage, in versions that count it.");
            case BASE_CGROUP -> typed(key, name, "path", "Where slots get their cgroups.");
            case MAX_JOBS_SUBMITTED ->
                typed(key, name, "jobs", "The most that a schedd's queue may have, held jobs included.");
            case MAX_JOBS_PER_OWNER -> typed(key, name, "jobs", "The most that one owner may have in the queue.");
            case MAX_JOBS_PER_SUBMISSION -> typed(key, name, "jobs", "The most that one condor_submit may queue.");
            case SCHEDD_QUERY_WORKERS ->
                typed(key, name, "processes", "How many copies of the schedd may answer queries at once.");
            case PUBLISH_HEALTH ->
                choice(
                        key,
                        name,
                        FLAG,
                        "Puts the node's health in its startd's ad, so that a console can see it without logging in.");
            case PUBLISH_PEAKS ->
                choice(
                        key,
                        name,
                        FLAG,
                        "Puts each job's peak, without page cache, in the job's own ad, where its owner can see it.");
            case REFUSE_JOBS_OF -> typed(key, name, "users", "The schedd takes no new jobs from these owners.");
            case REMOVE_HELD_AFTER_HOURS ->
                typed(key, name, "hours", "Jobs that have been held this long are removed for good.");
        };
    }

    public boolean knob() {
        return key.startsWith(PolicyJson.KNOB_PREFIX);
    }

    public boolean size() {
        return unit.equals(SIZE);
    }
}
