package org.slotwarden.daemon.policy;

import java.io.IOException;
import java.util.List;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.protocol.model.KnobState;

/** Puts a policy's settings for the batch system in place. Use from the changes lane, unless noted otherwise. */
public interface Knobs {
    /** Refuses values with which the startd would not start. Safe for any thread. */
    void check(Policy before, Policy after) throws IOException;

    /** Writes the knobs of a policy that is about to be saved, and returns the old file. No daemon is told before {@link #apply}. */
    String stage(Policy policy) throws IOException;

    /** Restores the file that {@link #stage} returned, when the policy could not be saved. */
    void unstage(String before);

    /** Brings the daemons into step after a policy change. */
    void apply();

    /** Safe for any thread. */
    List<KnobState> states();
}
