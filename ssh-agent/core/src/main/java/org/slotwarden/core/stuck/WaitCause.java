package org.slotwarden.core.stuck;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.Mount;
import org.slotwarden.core.sample.StackFrame;

/**
 * What a thread can wait for, by the modules and functions on its stack. To add a file system or a driver, add a row.
 * A frame with a module is matched by module only; the function patterns are for built-in code and wait channels.
 */
enum WaitCause {
    NFS(
            Layer.NETWORK,
            "an NFS server",
            "sunrpc|nfs|nfsv[234]|lockd|nfs_layout_\\w+|rpcrdma",
            "_*(nfs\\d?|rpc|pnfs)_.*",
            "nfs4?"),
    LUSTRE(
            Layer.NETWORK,
            "Lustre",
            "lustre|ptlrpc|osc|mdc|lov|lmv|mgc|obdclass|libcfs|lnet|fid|fld",
            "(?!ll_rw_block)(ptlrpc|ldlm|osc|mdc|lov|ll|vvp)_.*|cl_sync_io_wait",
            "lustre"),
    CEPH(Layer.NETWORK, "Ceph", "ceph|libceph", "_*ceph_.*", "ceph"),
    GPFS(Layer.NETWORK, "GPFS", "mmfs\\w*|tracedev", "gpfs_.*|cxi[A-Z].*", "gpfs"),
    BEEGFS(Layer.NETWORK, "BeeGFS", "beegfs|fhgfs", "_*Fhgfs[A-Z].*", "beegfs"),
    SMB(Layer.NETWORK, "an SMB server", "cifs|smb3", "(cifs|smb2|SMB2)_.*", "cifs|smb3"),
    AFS(Layer.NETWORK, "AFS", "openafs|libafs|kafs|rxrpc", "_*afs_.*", "afs"),
    PANFS(Layer.NETWORK, "PanFS", "panfs", "", "panfs"),
    WEKA(Layer.NETWORK, "WekaFS", "wekafs\\w*", "", "wekafs"),
    ORANGEFS(Layer.NETWORK, "OrangeFS", "orangefs|pvfs2", "orangefs_.*", "pvfs2"),
    GFS2(Layer.NETWORK, "GFS2", "gfs2", "gfs2_.*", "gfs2"),
    OCFS2(Layer.NETWORK, "OCFS2", "ocfs2\\w*", "_*ocfs2_.*", "ocfs2"),
    NINE_P(Layer.NETWORK, "a 9P server", "9p\\w*", "(p9|v9fs)_.*", "9p"),
    FUSE(
            Layer.NETWORK,
            "a FUSE file system such as CVMFS",
            "fuse|virtiofs",
            "_*fuse_.*|request_wait_answer",
            "fuse(blk)?(\\..*)?|virtiofs"),
    AUTOFS(Layer.AUTOMOUNTER, "the automounter, autofs", "autofs4?", "autofs4?_.*", "autofs"),
    XFS(Layer.LOCAL, "a local XFS file system", "xfs", "_*(xfs|xlog)_.*", "xfs"),
    EXT4(
            Layer.LOCAL,
            "a local ext4 file system",
            "ext[234]|jbd2?",
            "_*(ext[234]|jbd2)_.*|wait_transaction_locked",
            "ext[234]"),
    BTRFS(Layer.LOCAL, "a local Btrfs file system", "btrfs", "_*btrfs_.*|wait_current_trans", "btrfs"),
    ZFS(Layer.LOCAL, "ZFS", "zfs|spl", "(zfs|zpl|zil|zio|txg)_.*|cv_wait_common", "zfs"),
    F2FS(Layer.LOCAL, "a local F2FS file system", "f2fs", "f2fs_.*", "f2fs"),
    BCACHEFS(Layer.LOCAL, "a local bcachefs file system", "bcachefs", "_*bch2_.*", "bcachefs"),
    SQUASHFS(Layer.LOCAL, "a SquashFS image", "squashfs", "squashfs_.*", "squashfs"),
    BLOCK(
            Layer.BLOCK,
            "a block device",
            "nvme\\w*|dm_\\w+|md_mod|raid\\d+|scsi_mod|sd_mod|sg|libata|libiscsi|loop|nbd|rbd|drbd|bcache|virtio_blk|megaraid_sas|mpt3sas|smartpqi|hpsa",
            "_*(blk|blkdev|wbt|rq_qos|nvme|scsi|md|raid\\d+)_.*|get_request(_wait)?|submit_bio_wait|bio_queue_enter|wait_barrier",
            ""),
    NVIDIA(
            Layer.GPU,
            "the NVIDIA GPU driver",
            "nvidia\\w*",
            "_nv\\d+(rm|kms)|uvm_.*|os_acquire_(mutex|semaphore|rwlock_\\w+)",
            ""),
    AMD(Layer.GPU, "the AMD GPU driver", "amdgpu|amdkfd|amd_sched|amdttm|radeon", "(amdgpu|kfd)_.*", ""),
    GPU(Layer.GPU, "a GPU driver", "i915|xe|nouveau|habanalabs", "(i915|nouveau)_.*", ""),
    FROZEN(
            Layer.FROZEN,
            "a frozen file system",
            "",
            "_*sb_start_(write|pagefault|intwrite)",
            "ext[234]|xfs|btrfs|f2fs|gfs2"),
    // These rows stop the search: their callers are not what the thread waits for.
    RECLAIM(
            Layer.OTHER,
            "the kernel to free memory",
            "",
            "shrink_\\w+|(do_)?try_to_free_\\w*pages|_*alloc_pages\\w*|(try_to_)?compact_\\w+|throttle_direct_reclaim|reclaim_throttle|mem_cgroup_oom\\w*",
            ""),
    PAGE_FAULT(
            Layer.OTHER,
            "",
            "",
            "_*(handle_mm_fault|do_page_fault|get_user_pages\\w*)|do_user_addr_fault|lock_mm_and_find_vma|(asm_)?exc_page_fault",
            ""),
    FREEZER(Layer.OTHER, "its cgroup to be thawed", "", "_*refrigerator|do_freezer_trap", ""),
    NFS_SERVER(Layer.OTHER, "this machine's own NFS server", "nfsd", "(nfsd\\d?|svc)_.*", "");

    enum Layer {
        NETWORK,
        AUTOMOUNTER,
        LOCAL,
        FROZEN,
        BLOCK,
        GPU,
        OTHER
    }

    /** Modules that work on behalf of other modules, whose frames follow in the stack. */
    static final Pattern HELPERS =
            Pattern.compile("overlay|netfs|fscache|dlm|mbcache|drm\\w*|ttm|gpu_sched|amdkcl|amddrm\\w*");

    final Layer layer;
    /** Empty for a row that only stops the search of outer frames. */
    final String words;

    private final Pattern modules;
    private final Pattern functions;
    private final Pattern mountTypes;

    WaitCause(Layer layer, String words, String modules, String functions, String mountTypes) {
        this.layer = layer;
        this.words = words;
        this.modules = Pattern.compile(modules);
        this.functions = Pattern.compile(functions);
        this.mountTypes = Pattern.compile(mountTypes);
    }

    static @Nullable WaitCause of(StackFrame frame) {
        for (WaitCause cause : values()) {
            if (frame.module() != null
                    ? cause.modules.matcher(frame.module()).matches()
                    : cause.functions.matcher(frame.plainFunction()).matches()) return cause;
        }
        return null;
    }

    boolean fits(Mount mount) {
        return mountTypes.matcher(mount.type()).matches();
    }
}
