package org.slotwarden.core.sample;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where the batch system's daemons keep the files that a survey reads. Null is unknown. */
public interface DaemonFiles {
    String starterLog(@Nullable String slot);

    @Nullable
    String scheddAd();

    @Nullable
    String queueLog();

    /** Where jobs' sandboxes are made. Empty on a node that runs no jobs. */
    List<String> scratchDirectories();
}
