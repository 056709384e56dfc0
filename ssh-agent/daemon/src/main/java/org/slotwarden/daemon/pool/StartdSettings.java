package org.slotwarden.daemon.pool;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.pool.Notice;
import org.slotwarden.protocol.model.Closure;

/** The HTCondor settings that close a node and carry its notices. Setters block: call them on the changes lane. */
public interface StartdSettings {
    @Nullable
    Closure closure();

    /**
     * Returns false if the startd is down, and throws if it was not seen to comply. Once written, the change stays in both cases.
     *
     * @param wanted null to reopen the node
     */
    boolean setClosure(@Nullable Closure wanted) throws IOException;

    List<Notice> notices();

    /** A failure is reported as a finding, and retried later. */
    void setNotices(List<Notice> notices);

    /** This node's name among the notices of the pool. */
    String host();
}
