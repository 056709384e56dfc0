package org.slotwarden.daemon.fix;

import java.io.IOException;
import java.util.Map;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;

/** A group of fixes that the agent can make. */
public interface Fixes {
    interface Preparer {
        /** Changes nothing, and throws if the fix does not apply now. */
        Prepared prepare(Fix fix, Snapshot now) throws IOException;
    }

    Map<FindingKind, Preparer> preparers();

    /** Whether these fixes clear their findings at once, without waiting for a job to end or start. */
    default boolean prompt() {
        return false;
    }
}
