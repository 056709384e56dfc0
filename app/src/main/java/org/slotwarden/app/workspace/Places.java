package org.slotwarden.app.workspace;

import java.nio.file.Path;
import java.util.Map;

/** Where the console's files are. It follows the XDG base directories. */
public record Places(Map<String, String> environment, Path home) {
    public Path fleetFile() {
        return base("XDG_CONFIG_HOME", ".config").resolve("slotwarden/fleet.json");
    }

    public Path databaseFile() {
        return base("XDG_DATA_HOME", ".local/share").resolve("slotwarden/console.db");
    }

    public Path rolloutDirectory() {
        return databaseFile().resolveSibling("rollouts");
    }

    private Path base(String variable, String standard) {
        Path configured = Path.of(environment.getOrDefault(variable, ""));
        return configured.isAbsolute() ? configured : home.resolve(standard);
    }
}
