package org.slotwarden.app.view.common;

import org.slotwarden.app.incident.Episode;
import org.slotwarden.protocol.text.Sizes;

/** Short names for the kinds of finding and action. A kind from a later release is shown as it is. */
public final class Kinds {
    private Kinds() {}

    public static String title(String kind) {
        return switch (kind) {
            case "oom.job-limit" -> "OOM: job's limit";
            case "oom.nested" -> "OOM: pilot's limit";
            case "oom.parent-limit" -> "OOM: parent limit";
            case "oom.node" -> "OOM: node";
            case "oom.service" -> "OOM: not a job";
            case "oom.unknown" -> "OOM: cause unknown";
            case "stuck.oom-wait" -> "Stuck: OOM wait";
            case "stuck.throttled" -> "Stuck: throttled";
            case "stuck.filesystem" -> "Stuck: file system";
            case "stuck.other" -> "Stuck in D";
            case "job.over-limit" -> "Over its limit";
            case "job.not-judged" -> "Cannot be judged";
            case "node.low-memory" -> "Low on memory";
            case "agent.hold-route" -> "Cannot hold jobs";
            case "agent.ending-cap" -> "Hourly cap reached";
            case "agent.ceiling-kept", "action.ceiling-kept" -> "Ceiling kept";
            case "agent.ceiling-failed" -> "No ceiling";
            case "agent.policy-unreadable" -> "Policy unreadable";
            case "agent.journal-unwritable" -> "Journal unwritable";
            case "config.cache-counted" -> "HTCondor counts cache";
            case "config.unknown" -> "HTCondor not checked";
            case "action.hold" -> "Hold";
            case "action.requeue" -> "Requeue";
            case "action.ended" -> "Ended";
            case "action.fallback" -> "Kernel kill";
            case "action.abandoned" -> "Not ended";
            case "action.would-hold" -> "Would hold";
            case "action.freeze" -> "Freeze";
            case "action.thaw" -> "Thaw";
            case "action.set-limit" -> "Limit changed";
            case "job.cache-blamed" -> "Blamed for cache";
            case "job.cache-starved" -> "Starved of cache";
            case "node.reserve-too-small" -> "Reserve too small";
            case "node.closed" -> "Closed";
            case "containment.escaped" -> "Outside its cgroup";
            case "containment.none" -> "No slot cgroups";
            case "containment.leftover" -> "Leftover cgroup";
            case "containment.dying" -> "Dying cgroups";
            case "schedd.held-flood" -> "Held job flood";
            case "schedd.queue-log" -> "Queue log";
            case "schedd.query-workers" -> "Query workers";
            case "schedd.stalled" -> "Schedd stalled";
            case "schedd.no-caps" -> "Queue has no cap";
            case "config.hard-limit" -> "Limits count cache";
            case "config.soft-limit" -> "Old soft policy";
            case "config.no-limit" -> "No memory limits";
            case "config.low-limit" -> "memory.low is set";
            case "config.restart-pending" -> "Awaits a restart";
            case "config.knob-overridden" -> "Knob overridden";
            case "agent.knobs-failed" -> "Knobs not set";
            case "action.release-oom-wait" -> "OOM wait released";
            case "action.lift-throttle" -> "Throttle lifted";
            case "action.adopt" -> "Moved back";
            case "action.remove-leftover" -> "Leftover removed";
            case "action.set-knobs" -> "Knobs set";
            case "action.restart-startd" -> "Startd restart";
            case "action.close-node" -> "Node closed";
            case "action.reopen-node" -> "Node reopened";
            case "action.release-held",
                    "action.remove-held",
                    "action.cancel-cleanup",
                    "action.resume-cleanup",
                    "action.cleanup" -> "Held jobs";
            case "action.checked" -> "Fix checked";
            case "action.failed" -> "Fix failed";
            case "policy.changed" -> "Policy";
            case "action.policy-refused" -> "Policy refused";
            case "agent.policy-file" -> "Bad policy file";
            case "agent.override-overdue" -> "Override overdue";
            case "console.gap" -> "Events missed";
            default -> kind;
        };
    }

    /** An episode in a sentence. */
    public static String episode(Episode episode, long nowMillis) {
        return Sizes.count((long) episode.entries().size()) + " times since "
                + Times.brief(episode.first().happenedMillis(), nowMillis)
                + (episode.cause().shared() ? ", all with " + episode.cause().source() : "") + ".";
    }
}
