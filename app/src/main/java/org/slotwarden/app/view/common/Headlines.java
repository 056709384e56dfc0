package org.slotwarden.app.view.common;

import java.util.Map;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;

/** Short headlines for findings about kills and hangs, whose full summaries start with details of the process. */
public final class Headlines {
    private Headlines() {}

    /** Empty for the kinds of finding whose summary needs no headline. */
    public static String of(Finding finding) {
        return FindingKind.find(finding.kind()).map(kind -> of(kind, finding)).orElse("");
    }

    private static String of(FindingKind kind, Finding finding) {
        Map<String, Object> evidence = finding.evidence();
        String who = finding.jobId() != null
                ? "Job " + finding.jobId()
                : evidence.getOrDefault("process", "A process").toString();
        String killed = who + (finding.jobId() != null ? " had a process killed" : " was killed");
        return switch (kind) {
            case OOM_JOB_LIMIT -> killed + " at its slot's limit.";
            case OOM_NESTED -> killed + " at a limit that the job had set.";
            case OOM_PARENT_LIMIT -> killed + " at a limit that several jobs share.";
            case OOM_NUMA -> killed + " in a full NUMA node.";
            case OOM_SERVICE -> killed + " at a limit that is not a slot's.";
            case OOM_MANUAL -> killed + " when someone ran the OOM killer by hand.";
            case OOM_UNKNOWN -> killed + " for memory. The cause is unknown.";
            case OOM_NODE ->
                switch (evidence.getOrDefault("cause", "").toString()) {
                    case "services" -> "Services took memory that jobs had been promised.";
                    case "overcommit" -> "Jobs were promised more memory than the node has.";
                    case "overrun" -> "Jobs over their request filled the node.";
                    default -> "The node ran out of memory.";
                };
            case STUCK_OOM_WAIT -> who + " hangs at a memory limit.";
            case STUCK_THROTTLED -> who + " is throttled for its memory.";
            case STUCK_FILESYSTEM ->
                who + " waits for "
                        + evidence.getOrDefault("server", evidence.getOrDefault("mount", "a file system or a disk"))
                        + ".";
            case STUCK_GPU -> who + " hangs in the GPU driver.";
            case STUCK_OTHER -> who + " hangs in the kernel.";
            default -> "";
        };
    }
}
