package org.slotwarden.app.view.tree;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.view.common.Bar;
import org.slotwarden.protocol.model.Figure;
import org.slotwarden.protocol.model.Usage;

/** Sums the memory of runs. A figure is unknown if no run had it. */
final class Tally {
    private final Map<Part, Long> bytes = new EnumMap<>(Part.class);
    private @Nullable Map<String, Long> declared;
    private int runs;

    private enum Part {
        PRIVATE,
        SHARED,
        SWAP,
        CACHE,
        LIMIT
    }

    void add(Usage usage, @Nullable Long limitBytes) {
        runs++;
        add(Part.PRIVATE, usage.privateMiB(), MIB);
        add(Part.SHARED, usage.sharedMiB(), MIB);
        add(Part.SWAP, usage.swapMiB(), MIB);
        add(Part.CACHE, usage.cacheMiB(), MIB);
        add(Part.LIMIT, limitBytes, 1);
        Map<String, Long> before = declared;
        if (usage.figures() != null)
            declared = Figure.collect(
                    figure -> Row.Figures.combine(figure, figure.in(before), figure.in(usage.figures())));
    }

    private void add(Part part, @Nullable Long figure, long unitBytes) {
        if (figure != null) bytes.merge(part, figure * unitBytes, Long::sum);
    }

    private long sum(Part part) {
        return bytes.getOrDefault(part, 0L);
    }

    private @Nullable Long get(Part part) {
        return bytes.containsKey(part) || runs == 0 ? (Long) sum(part) : null;
    }

    @Nullable
    Long cacheBytes() {
        return get(Part.CACHE);
    }

    @Nullable
    Long swapBytes() {
        return get(Part.SWAP);
    }

    @Nullable
    Map<String, Long> declared() {
        return declared;
    }

    Row.Figures ofJobs() {
        if (runs == 0) return Row.Figures.UNKNOWN;
        boolean used = get(Part.PRIVATE) != null && get(Part.SHARED) != null;
        return new Row.Figures(
                used
                        ? Bar.ofRun(
                                sum(Part.PRIVATE), sum(Part.SHARED), sum(Part.SWAP), sum(Part.CACHE), sum(Part.LIMIT))
                        : null,
                used ? (Long) (sum(Part.PRIVATE) + sum(Part.SHARED)) : null,
                get(Part.LIMIT),
                cacheBytes(),
                swapBytes(),
                declared);
    }

    /** A node's bar: the jobs' memory, plus the memory in use outside jobs. */
    Bar nodeBar(long usedBytes, long totalBytes) {
        return new Bar(
                sum(Part.PRIVATE),
                sum(Part.SHARED),
                0,
                Math.max(0, usedBytes - sum(Part.PRIVATE) - sum(Part.SHARED)),
                sum(Part.CACHE),
                0,
                Math.max(1, totalBytes));
    }
}
