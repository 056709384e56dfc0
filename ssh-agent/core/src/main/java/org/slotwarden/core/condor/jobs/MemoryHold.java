package org.slotwarden.core.condor.jobs;

import java.util.regex.Pattern;

/**
 * A kind of hold for memory that is a site's own, and that {@code retry_request_memory} therefore does not retry.
 *
 * @param namesOtherCauses whether its reason is that of the site's holds for disk or time too
 */
public record MemoryHold(long code, boolean namesOtherCauses) {
    static final Pattern MEMORY = Pattern.compile("(?i)memory|ResidentSetSize|ImageSize|\\bRSS\\b|\\bOOM\\b|\\bRAM\\b");
    static final Pattern OTHER_CAUSES = Pattern.compile("(?i)disk|scratch|time\\b|clock|duration");

    /** True for a job that is held so. */
    String test() {
        return "(HoldReasonCode =?= " + code
                + " && regexp(\"memory|ResidentSetSize|ImageSize|\\b(rss|oom|ram)\\b\", HoldReason, \"i\")"
                + (namesOtherCauses
                        ? " && MemoryUsage >= 0.9 * MemoryProvisioned)"
                        : " && !regexp(\"disk\", HoldReason, \"i\"))");
    }
}
