package org.slotwarden.daemon.act;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.kernel.FileSampleSource;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.protocol.model.Limit;

/**
 * Reclaims on a v2 kernel that has no memory.reclaim, by lowering memory.high for a moment. That write reclaims before
 * it returns, and never kills.
 *
 * @param records keeps the old memory.high as a freeze record, so that the thaw script restores it if the agent dies
 */
record HighReclaim(CgroupFiles files, FileSampleSource source, FileStore records, Undo undo) {
    private static final String FILE = "memory.high";

    /** A job that allocates while over memory.high waits until the whole excess is reclaimed, so each step is small. */
    private static final long STEP_BYTES = 32 * MIB;

    /** Writes a record's value to its file, and deletes the record. */
    interface Undo {
        void of(String name) throws IOException;
    }

    void run(SlotCgroup cgroup, long bytes) throws IOException {
        String name = "high-" + cgroup.inode();
        // Restore any value left by an earlier attempt, or we would mistake ours for the site's.
        undo.of(name);
        Limit before = source.limits(cgroup).high();
        Long charged = charged(cgroup);
        if (before == null || charged == null) throw new IOException("cannot read " + cgroup.path());
        String record = String.join(
                "\n",
                Long.toString(cgroup.inode()),
                files.memory(cgroup).resolve(FILE).toString(),
                before.finite() ? Long.toString(before.bytes()) : "max",
                "");
        records.replace(name, record.getBytes(UTF_8));
        try {
            lower(cgroup, Math.min(charged, before.bytes()), Math.max(0, charged - bytes));
        } finally {
            undo.of(name);
        }
    }

    private void lower(SlotCgroup cgroup, long fromBytes, long toBytes) throws IOException {
        for (long high = fromBytes; high > toBytes; ) {
            high = Math.max(toBytes, high - STEP_BYTES);
            files.write(cgroup, FILE, Long.toString(high));
            Long left = charged(cgroup);
            // If the kernel cannot reclaim down to memory.high, it throttles the job instead, so stop.
            if (left == null || left > high + STEP_BYTES / 4) return;
        }
    }

    private @Nullable Long charged(SlotCgroup cgroup) {
        return source.ownMemory(cgroup).chargedBytes();
    }
}
