package org.slotwarden.core.condor.jobs;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorVersion;

/**
 * The lines of a submit file that request a size, and retry with larger ones.
 *
 * @param schedd the submit node's version; if null, {@link #text} gives lines for both old and new versions
 * @param siteHolds the other kinds of hold with which the site stops jobs for their memory
 */
public record SubmitLines(@Nullable CondorVersion schedd, List<MemoryHold> siteHolds) {
    public static final SubmitLines FOR_ANY_SITE = new SubmitLines(null, List.of());

    /** The submit lines, with an introductory sentence. */
    public String text(long requestMiB, List<Long> retryMiB) {
        if (schedd != null || !siteHolds.isEmpty())
            return "Put these lines in the submit file:\n\n" + lines(requestMiB, retryMiB);
        return "With HTCondor " + CondorVersion.MEMORY_RETRIES
                + " or later on the submit node, put these lines in the submit file:\n\n"
                + retryLines(requestMiB, retryMiB) + "\nWith an earlier version, use these:\n\n"
                + releaseLines(requestMiB, retryMiB);
    }

    /** Uses retry_request_memory where that is sure to work, and periodic_release otherwise. */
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

    /** Memory holds are HTCondor's code 34 (but 34/104 is disk), and 21/102 from the startd or us. Operators' holds do not match. */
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
