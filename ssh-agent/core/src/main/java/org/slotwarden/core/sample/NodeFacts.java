package org.slotwarden.core.sample;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Facts that do not change until the node reboots or its clock is set.
 *
 * @param cgroupVersion the memory controller's version, so 1 on a hybrid node; null if there is no such controller
 * @param formerBootsMillis the boot times computed before the last few changes of the clock
 */
@RecordBuilder
public record NodeFacts(
        String host,
        @Nullable Integer cgroupVersion,
        @Nullable String kernel,
        String bootId,
        long bootMillis,
        int cpus,
        List<Long> formerBootsMillis)
        implements NodeFactsBuilder.With {
    private static final long STEP_MILLIS = 2000;

    public NodeFacts withBoot(long nowBootMillis) {
        if (Math.abs(nowBootMillis - bootMillis) < STEP_MILLIS) return this;
        return withBootMillis(nowBootMillis)
                .withFormerBootsMillis(bootsMillis().limit(4).toList());
    }

    /** The current and former boot times, latest first. */
    public Stream<Long> bootsMillis() {
        return Stream.concat(Stream.of(bootMillis), formerBootsMillis.stream());
    }
}
