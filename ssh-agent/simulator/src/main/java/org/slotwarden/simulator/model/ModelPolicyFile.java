package org.slotwarden.simulator.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.DropIn;
import org.slotwarden.daemon.node.PolicyFile;

/** A policy file in memory. */
public final class ModelPolicyFile implements PolicyFile {
    private volatile @Nullable String text;

    /** @param text null to remove the file */
    public void write(@Nullable String text) {
        this.text = text;
    }

    @Override
    public String name() {
        return DropIn.CONFIG_DIRECTORY + "/" + NAME;
    }

    @Override
    public Optional<byte[]> read() {
        return Optional.ofNullable(text).map(there -> there.getBytes(UTF_8));
    }
}
