package org.slotwarden.core.sample;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.ScheddReport;

/**
 * The results of scanning all of the node's processes.
 *
 * @param starters each starter of the startd, with its slot's short name or ""
 * @param jobs the jobs that run as plain processes, so not Docker jobs
 * @param dockerClients by starter, the client that waits for its running container
 * @param dyingCgroups removed, but kept by the kernel for the pages that are still charged to them
 */
public record Survey(
        long uptimeMillis,
        Map<Task, String> starters,
        List<JobProcesses> jobs,
        Map<Task, Task> dockerClients,
        @Nullable Task schedd,
        @Nullable ScheddReport scheddReport,
        @Nullable Long dyingCgroups,
        boolean cgroupsReadOnly,
        List<Scratch> scratch) {}
