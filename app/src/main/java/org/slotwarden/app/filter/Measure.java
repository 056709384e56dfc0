package org.slotwarden.app.filter;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Runs;
import org.slotwarden.protocol.model.Figure;
import org.slotwarden.protocol.model.Usage;

/** What a filter's term compares by amount, and not by name. */
public record Measure(String key, Figure.Unit unit, Function<Usage, @Nullable Long> ofRun) {
    static final Measure USED = new Measure("used", Figure.Unit.BYTES, Runs::usedBytes);

    static final List<Measure> ALL = Stream.concat(
                    Stream.of(
                            USED,
                            new Measure("cache", Figure.Unit.BYTES, usage -> Runs.bytes(usage.cacheMiB())),
                            new Measure("swap", Figure.Unit.BYTES, usage -> Runs.bytes(usage.swapMiB()))),
                    Stream.of(Figure.values())
                            .map(figure -> new Measure(figure.key(), figure.unit(), usage -> amount(figure, usage))))
            .toList();

    static @Nullable Measure find(String key) {
        return ALL.stream()
                .filter(measure -> measure.key.equalsIgnoreCase(key))
                .findFirst()
                .orElse(null);
    }

    private static @Nullable Long amount(Figure figure, Usage usage) {
        long value = figure.in(usage.figures());
        return value == 0 && !figure.unit().absentIsZero() ? null : value;
    }
}
