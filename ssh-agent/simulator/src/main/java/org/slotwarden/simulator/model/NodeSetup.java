package org.slotwarden.simulator.model;

import static java.util.Objects.requireNonNull;
import static org.slotwarden.protocol.text.Sizes.MIB;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.HashMap;
import java.util.Map;
import org.slotwarden.core.condor.CondorVersion;

/**
 * How a simulated node is built and configured.
 *
 * @param siteConfig HTCondor's configuration, as the site wrote it
 */
@RecordBuilder
public record NodeSetup(
        long totalBytes, long swapBytes, int cgroupVersion, CondorVersion version, Map<String, String> siteConfig)
        implements NodeSetupBuilder.With {
    /** A current execute node with HTCondor's hard policy, and 2 GiB reserved. */
    public static NodeSetup of(long totalBytes) {
        return new NodeSetup(
                totalBytes,
                0,
                2,
                new CondorVersion(25, 0, 13),
                Map.of(
                        "DAEMON_LIST",
                        "MASTER STARTD",
                        "BASE_CGROUP",
                        "htcondor",
                        "CGROUP_MEMORY_LIMIT_POLICY",
                        "hard",
                        "RESERVED_MEMORY",
                        "2048",
                        "DETECTED_MEMORY",
                        "" + totalBytes / MIB));
    }

    public NodeSetup with(String knob, String value) {
        Map<String, String> config = new HashMap<>(siteConfig);
        config.put(knob, value);
        return withSiteConfig(Map.copyOf(config));
    }

    public NodeSetup running(String condorVersion, int cgroups) {
        return withCgroupVersion(cgroups).withVersion(requireNonNull(CondorVersion.find(condorVersion)));
    }
}
