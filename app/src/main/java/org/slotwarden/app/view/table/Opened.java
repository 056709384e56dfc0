package org.slotwarden.app.view.table;

import java.util.LinkedHashMap;
import java.util.Map;

/** Which branches the operator has opened or closed. Never modified once built, so safe to pass to another thread. */
public record Opened(Map<String, Boolean> byKey) {
    public static final Opened NONE = new Opened(Map.of());
    private static final int MAX = 2000;

    public Opened with(String key, boolean open) {
        Map<String, Boolean> next = new LinkedHashMap<>(byKey);
        next.remove(key);
        next.put(key, open);
        if (next.size() > MAX) next.remove(next.keySet().iterator().next());
        return new Opened(next);
    }

    public boolean is(String key, boolean otherwise) {
        return byKey.getOrDefault(key, otherwise);
    }
}
