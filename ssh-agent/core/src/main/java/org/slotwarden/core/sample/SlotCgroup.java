package org.slotwarden.core.sample;

import org.jspecify.annotations.Nullable;

/**
 * One slot's cgroup. Paths are reused from job to job, so only the inode identifies a cgroup.
 *
 * @param path below the memory controller's mount, as the kernel log prints it
 * @param container null unless the cgroup is Docker's
 */
public record SlotCgroup(String path, long inode, @Nullable JobContainer container) {
    public SlotCgroup(String path, long inode) {
        this(path, inode, null);
    }

    /** Identifies this cgroup as the target of a fix. */
    public String fixTarget() {
        return "cgroup-" + inode;
    }
}
