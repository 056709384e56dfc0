package org.slotwarden.daemon.act;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.slotwarden.core.kernel.FileSampleSource;
import org.slotwarden.core.oom.OomVerdict;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.daemon.runtime.Commands;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.protocol.text.Causes;

/**
 * Causes an OOM kill in one frozen v1 cgroup. v1 refuses a limit below the charge, and a limit at the charge does nothing to a
 * job that does not allocate. So we set the limit to the charge, and allocate in the cgroup ourselves.
 */
record V1OomKill(CgroupFiles files, FileSampleSource source, SlotCgroup cgroup, BooleanSupplier wanted) {
    /** Makes itself immune to the OOM killer, joins only the memory cgroup, and doubles a string to 16 MiB. */
    private static final String ALLOCATE =
            "echo -1000 >/proc/self/oom_score_adj && echo $$ >\"$1\" && x=0123456789abcdef && "
                    + "for i in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do x=$x$x; done";

    private static final int TRIES = 3;

    boolean run() throws IOException {
        Set<Integer> before = source.pids(cgroup);
        Long killsBefore = source.status(cgroup).oomKills();
        files.write(cgroup, "memory.oom_control", "0");
        files.write(cgroup, "memory.swappiness", "0");
        for (int attempt = 0; attempt < TRIES; attempt++) {
            try {
                if (!wanted.getAsBoolean() || !clamp()) return false;
                Commands.run(
                        10,
                        "sh",
                        "-c",
                        ALLOCATE,
                        "sh",
                        files.memory(cgroup).resolve("cgroup.procs").toString());
            } catch (IOException e) {
                Log.warn("OOM kill in " + cgroup.path() + ": " + Causes.of(e));
            }
            if (!files.present(cgroup)) return true;
            Long kills = source.status(cgroup).oomKills();
            if (kills == null ? !source.pids(cgroup).containsAll(before) : OomVerdict.rose(killsBefore, kills)) {
                // The kernel killed one process and HTCondor has seen the OOM, so a signal can kill the others.
                // The old pids are frozen, so none can have been reused. A new pid may be the next job's.
                for (int pid : source.pids(cgroup))
                    if (before.contains(pid)) ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly);
                return true;
            }
        }
        throw new IOException("the kernel killed nothing in " + cgroup.path());
    }

    /** Drops the page cache before setting the limit, or our allocation would only displace cache. */
    private boolean clamp() throws IOException {
        // This write waits for dirty pages, for ever on a dead file server, so a child process does it.
        Commands.run(
                10,
                "sh",
                "-c",
                "echo 0 >\"$1\"",
                "sh",
                files.memory(cgroup).resolve("memory.force_empty").toString());
        SlotMemory memory = source.memory(cgroup);
        if (memory == null || memory.chargedBytes() == null) throw new NoSuchFileException(cgroup.path());
        if (!wanted.getAsBoolean()) return false;
        files.write(cgroup, "memory.limit_in_bytes", Long.toString(memory.chargedBytes()));
        return true;
    }
}
