package org.slotwarden.core.finding;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds a finding's evidence, in order. An unknown value is left out. */
public final class Evidence {
    private final Map<String, Object> values = new LinkedHashMap<>();

    public Evidence with(String name, @Nullable Object value) {
        // JSON reads whole numbers back as longs. Store longs, so that a finding equals its stored copy.
        if (value != null) values.put(name, value instanceof Integer number ? Long.valueOf(number) : value);
        return this;
    }

    public Map<String, Object> build() {
        return Collections.unmodifiableMap(new LinkedHashMap<>(values));
    }
}
