package org.slotwarden.core.sizing;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.ClassPeaks;
import org.slotwarden.protocol.model.ClassPeaks.Bin;

/** Accumulates the jobs of one class. */
final class ClassSum {
    private record Place(long requestMiB, long peakMiB, boolean stopped) {}

    private final Map<Place, Bin> bins = new LinkedHashMap<>(2);
    /** Everything about the class except its bins. */
    private ClassPeaks about;

    private long jobs;

    ClassSum(ClassPeaks first) {
        about = first.withBins(List.of());
    }

    /** @param pattern becomes the class's name if the added jobs have a different name */
    void add(ClassPeaks more, List<Bin> some, @Nullable String pattern) {
        about = new ClassPeaks(
                about.owner(),
                about.accountingGroup(),
                JobNames.merged(about.name(), more.name(), pattern),
                about.bins(),
                about.cores(),
                either(about.firstMillis(), more.firstMillis(), Math::min),
                either(about.lastMillis(), more.lastMillis(), Math::max),
                either(about.cacheMiB(), more.cacheMiB(), Math::max),
                either(about.starved(), more.starved(), Boolean::logicalOr));
        for (Bin bin : some) {
            jobs += bin.jobs();
            bins.merge(
                    new Place(bin.requestMiB(), bin.peakMiB(), bin.stopped()),
                    bin,
                    (one, other) -> new Bin(
                            one.requestMiB(),
                            one.peakMiB(),
                            one.stopped(),
                            one.jobs() + other.jobs(),
                            one.seconds() + other.seconds()));
        }
    }

    private static <T> @Nullable T either(@Nullable T one, @Nullable T other, BinaryOperator<T> both) {
        return one == null ? other : other == null ? one : both.apply(one, other);
    }

    long jobs() {
        return jobs;
    }

    int binCount() {
        return bins.size();
    }

    ClassPeaks result() {
        return about.withBins(List.copyOf(bins.values()));
    }
}
