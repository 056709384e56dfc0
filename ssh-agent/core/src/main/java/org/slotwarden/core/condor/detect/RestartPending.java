package org.slotwarden.core.condor.detect;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.condor.StartdMemory;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Sizes;

/** Detects a startd that hands out a different amount of memory than its configuration now specifies. */
public final class RestartPending {

    static final Fix FIX = Fix.of(Fix.RESTART_STARTD, "Restart the startd", null);

    private RestartPending() {}

    /** What the startd will hand out after a restart; null if unknown or unchanged. */
    public static @Nullable Long nextMiB(CondorConfig config, StartdAds ads) {
        Long next = config.known() ? StartdMemory.advertisedMiB(config, ads.detectedBytes()) : null;
        // Allow 1 MiB of difference: the startd rounds products differently.
        return next == null || ads.advertisedBytes() == null || Math.abs(next - ads.advertisedBytes() / MIB) <= 1
                ? null
                : next;
    }

    public static List<Finding> detect(NodeView view) {
        StartdAds ads = view.ads();
        Long next = ads == null ? null : nextMiB(view.config(), ads);
        if (ads == null || ads.advertisedBytes() == null || next == null) return List.of();
        String fault = StartdMemory.fault(view.config(), ads.detectedBytes());
        return List.of(FindingKind.CONFIG_RESTART_PENDING
                .of(
                        fault == null ? Severity.ADVICE : Severity.WARNING,
                        "The startd hands out " + Sizes.mib(ads.advertisedBytes()) + ". After its next restart "
                                + (fault == null ? "it will hand out " + Sizes.mib(next * MIB) : fault) + ".",
                        fault == null
                                ? "Wait for that, or restart it peacefully: it then takes no new job until the running ones have ended."
                                : "Mend MEMORY or RESERVED_MEMORY before it restarts.",
                        new Evidence()
                                .with("advertisedBytes", ads.advertisedBytes())
                                .with("nextBytes", next * MIB)
                                .build())
                .withFix(fault == null ? FIX : null));
    }
}
