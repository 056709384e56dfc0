package org.slotwarden.daemon.pool;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.pool.Notice;
import org.slotwarden.protocol.model.Closure;

/** The part of HTCondor's configuration that closes a node and carries its notices. Changes block, and are for the lane that makes changes. */
public interface StartdSettings {
    @Nullable
    Closure closure();

    /**
     * Throws unless the startd was seen to follow, or gives false if it is down. The wish stands even then, if it could be written.
     *
     * @param wanted null to reopen the node
     */
    boolean setClosure(@Nullable Closure wanted) throws IOException;

    List<Notice> notices();

    /** If this fails, it is tried again later, and the failure is a finding. */
    void setNotices(List<Notice> notices);

    /** This node's name among the notices of the pool. */
    String host();
}
