package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.DaemonFiles;
import org.slotwarden.core.sample.Task;
import org.slotwarden.protocol.model.ScheddReport;

/** Reads a schedd's state without querying the schedd: from its ad file, the size of its queue log, and /proc. */
public record ScheddReader(NodeFiles files) {
    /** The files in which a capture stores the sizes that come from stat on a live node. */
    public static final String LOG_BYTES_FILE = "/condor/job_queue_log_bytes";

    public static final String FREE_BYTES_FILE = "/condor/spool_free_bytes";
    public static final List<String> AD_ATTRIBUTES =
            List.of("TotalHeldJobs", "TotalIdleJobs", "TotalRunningJobs", "TotalJobAds", "MyCurrentTime");
    private static final String NAME = "condor_schedd";
    private static final int MAX_WORKERS_MEASURED = 32;

    static @Nullable Task find(ProcessTable table) {
        return table.daemons(NAME, "condor_master").stream().findFirst().orElse(null);
    }

    ScheddReport read(ProcessTable table, Task schedd, DaemonFiles daemons) {
        String adFile = daemons.scheddAd();
        String logFile = daemons.queueLog();
        String adText = adFile == null ? null : files.read(adFile);
        @Nullable
        Long[] ad =
                Numbers.keyed(adText == null ? null : adText.replace(" = ", " "), AD_ATTRIBUTES.toArray(String[]::new));
        NodeFiles.Space log = logFile == null ? null : files.space(logFile);
        // Query workers are forked without exec, so they have the schedd's name.
        List<Task> workers = table.children(schedd).stream()
                .filter(child -> table.stat(child).name().equals(NAME)
                        && !table.stat(child).exiting())
                .toList();
        return new ScheddReport(
                ad[0],
                ad[1],
                ad[2],
                ad[3],
                null,
                null,
                null,
                ad[4] == null ? null : ad[4] * 1000,
                log == null ? Numbers.single(files.read(LOG_BYTES_FILE)) : Long.valueOf(log.fileBytes()),
                log == null ? Numbers.single(files.read(FREE_BYTES_FILE)) : Long.valueOf(log.freeBytes()),
                Numbers.kib(Numbers.value(files.read("/proc/" + schedd.pid() + "/status"), "VmRSS:")),
                workers.size(),
                privateBytes(workers),
                null);
    }

    /** A worker's RSS includes the pages shared with the schedd, so use smaps_rollup. The page walk stalls only the worker. */
    private @Nullable Long privateBytes(List<Task> workers) {
        Long total = workers.isEmpty() ? 0L : null;
        for (Task worker : workers.subList(0, Math.min(workers.size(), MAX_WORKERS_MEASURED))) {
            Long own =
                    Numbers.kib(Numbers.value(files.read("/proc/" + worker.pid() + "/smaps_rollup"), "Private_Dirty:"));
            if (own != null) total = own + requireNonNullElse(total, 0L);
        }
        return total;
    }
}
