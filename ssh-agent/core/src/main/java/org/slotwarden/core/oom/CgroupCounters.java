package org.slotwarden.core.oom;

import java.util.EnumMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a cgroup's usage and limits in one OOM report, and tells which limit was reached. */
final class CgroupCounters {
    static final Pattern LINE =
            Pattern.compile("(memory|memory\\+swap|kmem): usage (\\d{1,15})kB, limit (\\d{1,17})kB.*");

    private record Count(long usedBytes, long limitBytes) {
        /** Allows 1% of slack: the usage excludes the failed charge, and other memory may have been freed since. */
        boolean full() {
            return usedBytes > 0 && usedBytes >= limitBytes - limitBytes / 100;
        }
    }

    private final Map<OomKill.Counter, Count> counts = new EnumMap<>(OomKill.Counter.class);

    /** @param filled gets the usage, under the keys that {@link LimitContents} reads */
    void accept(Matcher line, Map<String, Long> filled) {
        Count count = new Count(
                Long.parseLong(line.group(2)) * 1024,
                Math.min(Long.parseLong(line.group(3)), Long.MAX_VALUE / 1024) * 1024);
        switch (line.group(1)) {
            case "memory" -> {
                counts.put(OomKill.Counter.MEMORY, count);
                filled.put(LimitContents.USAGE, count.usedBytes());
            }
            case "kmem" -> {
                counts.put(OomKill.Counter.KERNEL_MEMORY, count);
                filled.put(LimitContents.V1_KERNEL, count.usedBytes());
            }
            default -> {
                counts.put(OomKill.Counter.MEMORY_AND_SWAP, count);
                if (count.full()) filled.put(LimitContents.V1_WITH_SWAP, count.usedBytes());
            }
        }
    }

    /** At both limits, a higher memory+swap limit is the cause: without that limit the cgroup could have kept swapping. */
    OomKill.Counter reached() {
        Count memory = counts.get(OomKill.Counter.MEMORY);
        Count withSwap = counts.get(OomKill.Counter.MEMORY_AND_SWAP);
        Count kernel = counts.get(OomKill.Counter.KERNEL_MEMORY);
        if (withSwap != null
                && withSwap.full()
                && (memory == null || !memory.full() || withSwap.limitBytes() > memory.limitBytes()))
            return OomKill.Counter.MEMORY_AND_SWAP;
        return kernel != null && kernel.full() && memory != null && !memory.full()
                ? OomKill.Counter.KERNEL_MEMORY
                : OomKill.Counter.MEMORY;
    }

    /** The size of the limit that was reached; null if the report does not give it. */
    @Nullable
    Long limitBytes() {
        Count count = counts.get(reached());
        return count == null ? null : count.limitBytes();
    }
}
