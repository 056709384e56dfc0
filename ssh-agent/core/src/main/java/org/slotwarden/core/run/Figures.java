package org.slotwarden.core.run;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Figure;

/** Works out each declared {@link Figure} of a run. */
public final class Figures {
    private Figures() {}

    public static @Nullable Map<String, Long> of(
            Run run, @Nullable Growth growth, @Nullable Long limitBytes, @Nullable Long centicores) {
        Long millisLeft = growth == null ? null : growth.millisToLimit(run, limitBytes);
        return Figure.collect(figure -> switch (figure) {
            case LOCKED -> run.shownMemory().lockedBytes();
            case KERNEL ->
                run.shownMemory().extraKernelBytes() > 0 ? run.shownMemory().pinnedKernelBytes() : 0;
            case GROWTH -> growth == null ? null : growth.bytesPerHour();
            case TO_LIMIT -> millisLeft == null ? null : Math.max(1, millisLeft / 1000);
            case CORES -> centicores == null ? null : Math.max(1, centicores);
            case CPUS -> run.job() == null ? null : (long) run.job().cpus();
        });
    }
}
