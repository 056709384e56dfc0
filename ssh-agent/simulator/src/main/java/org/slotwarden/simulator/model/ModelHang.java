package org.slotwarden.simulator.model;

import java.util.List;
import java.util.stream.Stream;
import org.slotwarden.core.sample.Mount;
import org.slotwarden.core.sample.StackFrame;
import org.slotwarden.core.sample.WaitSite;

/** Where a simulated job can hang. */
public enum ModelHang {
    NFS(
            new Mount("/data", "nfs4", "nfs01.example.org:/export/data", "0:51", true),
            "sunrpc",
            "rpc_wait_bit_killable",
            "__rpc_execute"),
    CVMFS(
            new Mount("/cvmfs/software.example.org", "fuse", "cvmfs2", "0:52", true),
            "fuse",
            "request_wait_answer",
            "fuse_simple_request",
            "fuse_lookup"),
    /** A FUSE mount that the job has made for itself. */
    OWN_FUSE(
            new Mount("/srv/job/mnt", "fuse.sshfs", "sshfs", "0:53", false),
            "fuse",
            "fuse_get_req",
            "fuse_simple_request"),
    LOCAL_DISK(new Mount("/var", "xfs", "/dev/sda1", "8:1", true), "xfs", "xlog_grant_head_wait"),
    GPU(
            new Mount("/dev", "devtmpfs", "udev", "0:5", true),
            "nvidia",
            "os_acquire_rwlock_write",
            "rm_ioctl",
            "nvidia_unlocked_ioctl");

    @SuppressWarnings("ImmutableEnumChecker") // List.of
    final WaitSite site;

    ModelHang(Mount mount, String module, String... functions) {
        site = new WaitSite(
                Stream.of(functions)
                        .map(function -> new StackFrame(function, module))
                        .toList(),
                List.of(mount),
                null,
                false);
    }

    String waitChannel() {
        return site.stack().get(0).function();
    }
}
