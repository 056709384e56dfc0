package org.slotwarden.app.policy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slotwarden.core.condor.DropIn;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.protocol.wire.Wire;

/** Writes what configuration management needs. */
public final class PolicyExport {
    private PolicyExport() {}

    /** Writes the policy file and, if missing, HTCondor's drop-in beside it. Returns a sentence on where to install both. */
    public static String write(Path file, Policy policy) throws IOException {
        Files.writeString(file, Wire.pretty(PolicyJson.write(policy)) + "\n");
        Path dropIn = file.resolveSibling(DropIn.NAME);
        if (Files.notExists(dropIn))
            Files.writeString(dropIn, DropIn.text(DropIn.CONFIG_DIRECTORY, Wire.RUN_DIRECTORY));
        return "Saved " + file + ", for " + DropIn.CONFIG_DIRECTORY + "/policy.json, with " + DropIn.NAME
                + ", for HTCondor's config.d.";
    }
}
