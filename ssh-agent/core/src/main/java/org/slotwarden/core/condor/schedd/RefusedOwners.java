package org.slotwarden.core.condor.schedd;

import java.util.List;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;

/** A schedd that takes no new jobs from some owners, because the policy says so. */
public final class RefusedOwners {
    private RefusedOwners() {}

    public static List<Finding> detect(NodeView view) {
        String owners = view.policy().knobs().get(Knob.REFUSE_JOBS_OF);
        return owners == null
                ? List.of()
                : List.of(FindingKind.SCHEDD_OWNER_STOPPED
                        .of(
                                "This schedd takes no new jobs from " + owners.replace(",", " or ")
                                        + ". Other owners can submit as usual.",
                                null)
                        .withFix(Knob.REFUSE_JOBS_OF.fix("Take their jobs again", "")));
    }
}
