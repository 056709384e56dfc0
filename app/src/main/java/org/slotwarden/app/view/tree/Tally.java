package org.slotwarden.app.view.tree;

import static org.slotwarden.protocol.text.Sizes.MIB;

import org.jspecify.annotations.Nullable;
import org.slotwarden.app.view.common.Bar;
import org.slotwarden.protocol.model.Usage;

/** Sums the memory of runs. A figure is unknown if no run had it. */
final class Tally {
    private final long[] bytes = new long[5];
    private final boolean[] known = new boolean[5];
    private int runs;

    private enum Part {
        PRIVATE(0),
        SHARED(1),
        SWAP(2),
        CACHE(3),
        LIMIT(4);

        final int index;

        Part(int index) {
            this.index = index;
        }
    }

    void add(Usage usage, @Nullable Long limitBytes) {
        runs++;
        add(Part.PRIVATE, usage.privateMiB(), MIB);
        add(Part.SHARED, usage.sharedMiB(), MIB);
        add(Part.SWAP, usage.swapMiB(), MIB);
        add(Part.CACHE, usage.cacheMiB(), MIB);
        add(Part.LIMIT, limitBytes, 1);
    }

    private void add(Part part, @Nullable Long figure, long unitBytes) {
        if (figure == null) return;
        bytes[part.index] += figure * unitBytes;
        known[part.index] = true;
    }

    private long sum(Part part) {
        return bytes[part.index];
    }

    private @Nullable Long get(Part part) {
        return known[part.index] || runs == 0 ? (Long) sum(part) : null;
    }

    @Nullable
    Long cacheBytes() {
        return get(Part.CACHE);
    }

    @Nullable
    Long swapBytes() {
        return get(Part.SWAP);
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
                swapBytes());
    }

    /** Within a node, beside what else is in use there. */
    Bar ofMachines(long usedBytes, long totalBytes) {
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
