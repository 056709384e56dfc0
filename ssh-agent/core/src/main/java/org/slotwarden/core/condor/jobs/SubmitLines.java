package org.slotwarden.core.condor.jobs;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorVersion;

/**
 * The lines of a submit file that request a size, and retry with larger ones.
 *
 * @param schedd the submit node's version; with null, both kinds of lines are given
 * @param siteHolds the other kinds of hold with which the site stops jobs for their memory
 */
public record SubmitLines(@Nullable CondorVersion schedd, List<MemoryHold> siteHolds) {
    public static final SubmitLines FOR_ANY_SITE = new SubmitLines(null, List.of());

    /** With a sentence that introduces them. */
    public String text(long requestMiB, List<Long> retryMiB) {
        if (schedd != null || !siteHolds.isEmpty())
            return "Put these lines in the submit file:\n\n" + lines(requestMiB, retryMiB);
        return "With HTCondor " + CondorVersion.MEMORY_RETRIES
                + " or later on the submit node, put these lines in the submit file:\n\n"
                + retryLines(requestMiB, retryMiB) + "\nWith an earlier version, use these:\n\n"
                + releaseLines(requestMiB, retryMiB);
    }

    /** The kind that is sure to work. */
    public String lines(long requestMiB, List<Long> retryMiB) {
        return schedd != null && schedd.retriesWithMoreMemory() && siteHolds.isEmpty()
                ? retryLines(requestMiB, retryMiB)
                : releaseLines(requestMiB, retryMiB);
    }

    private static String retryLines(long requestMiB, List<Long> retryMiB) {
        return "request_memory = " + requestMiB + " MB\nretry_request_memory = "
                + retryMiB.stream().map(mib -> mib + " MB").collect(joining(", ")) + "\n";
    }

    private String releaseLines(long requestMiB, List<Long> retryMiB) {
        return "request_memory = ifThenElse(" + heldForMemory("Last") + ", {" + requestMiB + ", "
                + retryMiB.stream().map(String::valueOf).collect(joining(", "))
                + "}[min({NumJobStarts, " + retryMiB.size() + "})], " + requestMiB + ")\n"
                + "periodic_release = (" + heldForMemory("") + ") && NumJobStarts <= " + retryMiB.size() + "\n";
    }

    /** Code 34 is HTCondor's hold for memory, but with subcode 104 for disk. Code 21 with subcode 102 is the startd's or ours. An operator's hold stays. */
    private String heldForMemory(String prefix) {
        return "(%1$sHoldReasonCode =?= 34 && %1$sHoldReasonSubCode =!= 104) || (%1$sHoldReasonCode =?= 21 && %1$sHoldReasonSubCode =?= 102)"
                        .formatted(prefix)
                + siteHolds.stream()
                        .map(hold ->
                                " || " + (prefix.isEmpty() ? hold.test() : "LastHoldReasonCode =?= " + hold.code()))
                        .distinct()
                        .collect(joining());
    }
}
