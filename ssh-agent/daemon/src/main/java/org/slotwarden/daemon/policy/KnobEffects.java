package org.slotwarden.daemon.policy;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Finding;

/** What a policy would mean for the batch system. It changes nothing, and may block for seconds. */
public interface KnobEffects {
    List<Finding> warnings(Policy before, Policy after, Snapshot node);

    /** Whether the startd would need a restart after the change. */
    boolean needRestart(Policy before, Policy after, Snapshot node);

    /** Whether the startd needs a restart under the current configuration. Accurate even straight after a change. */
    boolean restartPending(Snapshot node) throws IOException;

    /** What the startd would hand out after the change and a restart; null if that cannot be told. */
    @Nullable
    Long nextOfferedBytes(Policy before, Policy after, Snapshot node);
}
