package org.slotwarden.daemon.cli;

import java.nio.file.Path;
import java.util.Map;
import org.slotwarden.core.condor.DropIn;
import org.slotwarden.daemon.condor.CondorTools;
import org.slotwarden.protocol.wire.Wire;

/** Where things are on this node. The service reads these settings from /etc/default/slotwarden-agent. */
public record Places(
        Path root,
        Path runDirectory,
        Path stateDirectory,
        Path configDirectory,
        Path metricsDirectory,
        String watchGroup,
        String adminGroup,
        String notifyCommand) {
    public static Places from(Map<String, String> environment) {
        return new Places(
                Path.of(environment.getOrDefault("SLOTWARDEN_ROOT", "/")),
                Path.of(environment.getOrDefault("SLOTWARDEN_RUN_DIR", Wire.RUN_DIRECTORY)),
                Path.of(environment.getOrDefault("SLOTWARDEN_STATE_DIR", "/var/lib/slotwarden")),
                Path.of(environment.getOrDefault("SLOTWARDEN_CONFIG_DIR", DropIn.CONFIG_DIRECTORY)),
                Path.of(environment.getOrDefault("SLOTWARDEN_METRICS_DIR", "/var/lib/prometheus/node-exporter")),
                environment.getOrDefault("SLOTWARDEN_WATCH_GROUP", "slotwarden"),
                environment.getOrDefault("SLOTWARDEN_ADMIN_GROUP", "slotwarden-admin"),
                environment.getOrDefault("SLOTWARDEN_NOTIFY", ""));
    }

    CondorTools condor() {
        return new CondorTools(runDirectory, configDirectory);
    }
}
