package org.slotwarden.core.condor.jobs;

import java.util.regex.Pattern;

/**
 * A site-specific kind of memory hold, which {@code retry_request_memory} does not retry.
 *
 * @param namesOtherCauses whether the hold reason also mentions disk or time, so that memory may not be the cause
 */
public record MemoryHold(long code, boolean namesOtherCauses) {
    static final Pattern MEMORY = Pattern.compile("(?i)memory|ResidentSetSize|ImageSize|\\bRSS\\b|\\bOOM\\b|\\bRAM\\b");
    static final Pattern OTHER_CAUSES = Pattern.compile("(?i)disk|scratch|time\\b|clock|duration");

    /** A ClassAd expression that is true for a job with this kind of hold. */
    String test() {
        return "(HoldReasonCode =?= " + code
                + " && regexp(\"memory|ResidentSetSize|ImageSize|\\b(rss|oom|ram)\\b\", HoldReason, \"i\")"
                + (namesOtherCauses
                        ? " && MemoryUsage >= 0.9 * MemoryProvisioned)"
                        : " && !regexp(\"disk\", HoldReason, \"i\"))");
    }
}
