package org.slotwarden.core.sample;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What does not change until the node reboots, or its clock is set.
 *
 * @param cgroupVersion that of the memory controller, so 1 on a hybrid node; null if there is none
 * @param formerBootsMillis what the boot time was before the clock was last set, a few times back
 */
public record NodeFacts(
        String host,
        @Nullable Integer cgroupVersion,
        @Nullable String kernel,
        String bootId,
        long bootMillis,
        int cpus,
        List<Long> formerBootsMillis) {
    private static final long STEP_MILLIS = 2000;

    public NodeFacts withBoot(long nowBootMillis) {
        if (Math.abs(nowBootMillis - bootMillis) < STEP_MILLIS) return this;
        return new NodeFacts(
                host,
                cgroupVersion,
                kernel,
                bootId,
                nowBootMillis,
                cpus,
                bootsMillis().limit(4).toList());
    }

    /** The latest first. */
    public Stream<Long> bootsMillis() {
        return Stream.concat(Stream.of(bootMillis), formerBootsMillis.stream());
    }
}
