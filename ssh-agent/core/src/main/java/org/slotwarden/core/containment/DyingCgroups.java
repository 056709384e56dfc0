package org.slotwarden.core.containment;

import java.util.List;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Sizes;

/** Reports a build-up of removed cgroups, which the kernel keeps while page cache is still charged to them. */
public final class DyingCgroups {
    private static final long ADVICE_FROM = 2000;
    /** Memory cgroups have 16-bit ids. */
    private static final long WARNING_FROM = 50_000;

    private DyingCgroups() {}

    public static List<Finding> detect(NodeView view) {
        Long dying = view.survey().dyingCgroups();
        if (dying == null || dying < ADVICE_FROM) return List.of();
        return List.of(FindingKind.CONTAINMENT_DYING.of(
                dying < WARNING_FROM ? Severity.ADVICE : Severity.WARNING,
                "The kernel still keeps about " + Sizes.count(dying / 100 * 100)
                        + " removed cgroups. They slow its accounting, and near 65,535 older kernels refuse new ones, so that jobs start without.",
                "They go with the cache that is charged to them: echo 3 >/proc/sys/vm/drop_caches, which costs running jobs their cache too. If they stay, reboot.",
                new Evidence().with("dying", dying / 100 * 100).build()));
    }
}
