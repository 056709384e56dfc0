package org.slotwarden.core.condor.detect;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Collection;
import java.util.List;
import org.slotwarden.core.condor.SlotNames;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.sample.SlotSample;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.text.Sizes;

/** Slot cgroups that nothing uses. */
public final class Leftovers {
    private Leftovers() {}

    /** The slot cgroups that have no process, and whose slot has no starter or claim. */
    public static List<SlotSample> slots(NodeView view) {
        Collection<String> starters = view.survey().starters().values();
        StartdAds ads = view.ads();
        // A starter whose slot is unknown may be about to use any slot cgroup.
        if (ads == null && starters.contains("")) return List.of();
        return view.sample().slots().stream()
                .filter(slot -> !slot.populated() && slot.cgroup().container() == null)
                .filter(slot -> {
                    String path = slot.cgroup().path();
                    return starters.stream().noneMatch(name -> SlotNames.CONDOR.mayBelongTo(path, name))
                            && view.survey().jobs().stream().noneMatch(job -> path.equals(job.slotPath()))
                            && (ads == null
                                    || ads.claimed().stream()
                                            .noneMatch(name -> SlotNames.CONDOR.belongsTo(path, name)));
                })
                .toList();
    }

    public static List<Finding> detect(NodeView view) {
        return slots(view).stream().map(Leftovers::finding).toList();
    }

    private static Finding finding(SlotSample slot) {
        String name = SlotNames.CONDOR.guess(slot.cgroup().path());
        long shared = requireNonNullElse(slot.memory().sharedBytes(), 0L);
        return FindingKind.CONTAINMENT_LEFTOVER
                .of(
                        "The cgroup of " + name + " is empty, and the slot has no job."
                                + (shared < MIB
                                        ? ""
                                        : " It is still charged for " + Sizes.mib(shared)
                                                + " of tmpfs files or shared memory, which only deleting those will free."),
                        "Remove it.",
                        new Evidence()
                                .with("cgroup", slot.cgroup().path())
                                .with("sharedBytes", slot.memory().sharedBytes())
                                .build())
                .about(name, null, null, null)
                .offering("Remove it", slot.cgroup().fixTarget());
    }
}
