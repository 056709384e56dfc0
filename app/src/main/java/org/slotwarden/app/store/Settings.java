package org.slotwarden.app.store;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.slotwarden.protocol.wire.Wire;

/** Named settings. Each is saved separately, so two consoles do not overwrite each other's changes. No call blocks. */
public final class Settings {
    private final Database database;
    private final ConcurrentNavigableMap<String, JsonNode> values = new ConcurrentSkipListMap<>();

    public Settings(Database database) {
        this.database = database;
        database.read(
                "SELECT name, json FROM settings",
                row -> values.put(row.getString(1), Wire.JSON.readTree(row.getString(2))));
    }

    /** Empty if the setting is missing, or is not of the given type. */
    public <T> Optional<T> get(String name, Class<T> type) {
        JsonNode value = values.get(name);
        try {
            return value == null ? Optional.empty() : Optional.of(Wire.read(value, type));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** The settings whose names start with the prefix, keyed by name without the prefix. */
    public <T> Map<String, T> all(String prefix, Class<T> type) {
        Map<String, T> found = new LinkedHashMap<>();
        for (String name : values.subMap(prefix, prefix + Character.MAX_VALUE).keySet())
            get(name, type).ifPresent(value -> found.put(name.substring(prefix.length()), value));
        return found;
    }

    public void put(String name, Object value) {
        JsonNode json = Wire.JSON.valueToTree(value);
        if (!json.equals(values.put(name, json)))
            database.write("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, json.toString());
    }

    public void remove(String name) {
        if (values.remove(name) != null) database.write("DELETE FROM settings WHERE name = ?", name);
    }
}
