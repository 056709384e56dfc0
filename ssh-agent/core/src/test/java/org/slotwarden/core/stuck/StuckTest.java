package org.slotwarden.core.stuck;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.BlockedThread;
import org.slotwarden.core.sample.Mount;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.core.sample.StackFrame;
import org.slotwarden.core.sample.WaitSite;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Fix;

class StuckTest {
    private static final Run RUN =
            new Run("r", "slot1_1", null, null, null, SlotMemory.UNKNOWN, SlotStatus.UNKNOWN, 0L, null);

    private static BlockedThread thread(String waitChannel, long switches) {
        return new BlockedThread(1, 1, 1, "job", waitChannel, switches, false);
    }

    /** @param frames innermost first, each "function" or "function@module" */
    private static WaitSite site(String frames, Mount... mounts) {
        return new WaitSite(
                Stream.of(frames.split(" ", -1))
                        .filter(frame -> !frame.isEmpty())
                        .map(frame -> frame.split("@", -1))
                        .map(parts -> new StackFrame(parts[0], parts.length > 1 ? parts[1] : null))
                        .toList(),
                List.of(mounts),
                null,
                false);
    }

    private static Finding verdict(BlockedThread thread, WaitSite site) {
        return Hangs.of(List.of(new StuckTask(RUN, thread, site, null, null)), DriverMessages.Recent.NONE, 1)
                .get(0);
    }

    private static StuckTask service(int pid, String name, String frames) {
        return new StuckTask(null, new BlockedThread(pid, pid, 1, name, null, 0L, false), site(frames), 40_000L, null);
    }

    private static boolean stuckAfter(long seconds, LongFunction<BlockedThread> at) {
        StuckTracker tracker = new StuckTracker();
        tracker.found("r", at.apply(0), 0);
        boolean stuck = false;
        for (long second = 2; second <= seconds; second += 2) {
            BlockedThread now = at.apply(second);
            stuck = !tracker.recheck(thread -> now, Set.of("r"), second * 1000).isEmpty();
        }
        return stuck;
    }

    @Test
    void onlyAThreadThatNeverRunsIsStuck() {
        assertThat(stuckAfter(28, second -> thread("io_schedule", 5))).isFalse();
        assertThat(stuckAfter(30, second -> thread("io_schedule", 5))).isTrue();
        assertThat(stuckAfter(300, second -> thread("io_schedule", second))).isFalse();
        assertThat(stuckAfter(30, second -> thread("mem_cgroup_handle_over_high", second)))
                .isTrue();
    }

    @Test
    void aCallThatOnlyRetriesIsStuckAndABusyNfsClientIsNot() {
        assertThat(stuckAfter(30, second -> thread("rpc_wait_bit_killable", second)))
                .isTrue();
        assertThat(stuckAfter(300, second -> thread("rpc_wait_bit_killable", 20 * second)))
                .isFalse();
    }

    @Test
    void aThrottledThreadMayBeCaughtAwakeButNotForLong() {
        assertThat(stuckAfter(30, second -> second % 6 == 4 ? null : thread("mem_cgroup_handle_over_high", second)))
                .isTrue();
        assertThat(stuckAfter(30, second -> second > 20 ? null : thread("mem_cgroup_handle_over_high", second)))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "mem_cgroup_oom_synchronize, , stuck.oom-wait",
        "__mem_cgroup_handle_over_high, , stuck.throttled",
        "rpc_wait_bit_killable, , stuck.filesystem",
        ", request_wait_answer, stuck.filesystem",
        "percpu_rwsem_wait, vfs_write, stuck.filesystem",
        "percpu_rwsem_wait, cgroup_can_fork, stuck.other",
        "io_schedule, ll_rw_block, stuck.other",
        ", , stuck.other"
    })
    void theWaitDecidesTheKind(String waitChannel, String frame, String kind) {
        assertThat(verdict(thread(waitChannel, 0), site(frame == null ? "" : frame))
                        .kind())
                .isEqualTo(kind);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "a:/x||(mount /0, server a)",
                "a:/x a:/y||(mount unknown, server a)",
                "a:/x b:/y||(mount unknown)",
                "a:/x b:/y|1|(mount /1, server b)",
                "a:/x b:/y|2|(mount unknown)"
            })
    void aMountOrItsServerIsNamedOnlyWhenCertain(String sources, Integer openOn, String named) {
        List<Mount> mounts = new ArrayList<>();
        for (String source : sources.split(" ", -1))
            mounts.add(new Mount("/" + mounts.size(), "nfs4", source, "0:1", true));
        mounts.add(new Mount("/", "ext4", "/dev/vda", "8:0", true));
        assertThat(verdict(
                                thread("rpc_wait_bit_killable", 0),
                                new WaitSite(List.of(), mounts, openOn == null ? null : mounts.get(openOn), false))
                        .summary())
                .contains("an NFS server " + named);
    }

    /** The stacks are shaped after public reports. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "io_schedule wait_on_page_bit __filemap_fdatawait_range nfs_file_fsync@nfs|filesystem|an NFS server",
                "nfs_set_open_stateid_locked@nfsv4 update_open_stateid@nfsv4 do_dentry_open|filesystem|an NFS server",
                "osc_extent_wait@osc cl_lock_cancel@obdclass ll_file_write@lustre vfs_write|filesystem|Lustre",
                "wait_for_completion llog_process_or_fork@obdclass|filesystem|Lustre",
                "io_schedule wait_on_page_writeback file_write_and_wait_range ceph_fsync@ceph|filesystem|Ceph",
                "cxiWaitIO@mmfslinux _ZN9DiskSched7localIOEPP15MBDoDiskIOParmsiiP15KernelOperation@mmfs26|filesystem|GPFS",
                "__mutex_lock FhgfsInode_referenceHandle@beegfs|filesystem|BeeGFS",
                "__mutex_lock.constprop.0 smb2_reconnect@cifs statfs_by_dentry|filesystem|an SMB server",
                "afs_wait_for_operation@kafs netfs_unbuffered_read_iter@netfs|filesystem|AFS",
                "__mutex_lock.isra.0 fuse_lock_inode fuse_readdir iterate_dir|filesystem|FUSE",
                "__switch_to autofs4_wait autofs4_mount_wait follow_managed|filesystem|automounter",
                "xlog_grant_head_wait@xfs xfs_trans_alloc@xfs|filesystem|XFS",
                "percpu_rwsem_wait __percpu_down_read xfs_trans_alloc@xfs|filesystem|a frozen file system",
                "rwsem_down_read_failed __percpu_down_read __sb_start_write vfs_write|filesystem|a frozen file system",
                "wait_transaction_locked@jbd2 start_this_handle@jbd2 ext4_dirty_inode@ext4|filesystem|ext4",
                "wait_current_trans@btrfs start_transaction@btrfs nfsd_commit@nfsd|filesystem|Btrfs",
                "io_schedule cv_wait_common@spl txg_wait_synced@zfs|filesystem|ZFS",
                "wait_for_completion_io blkdev_issue_flush xfs_file_fsync@xfs|filesystem|a block device",
                "raid5_get_active_stripe@raid456 md_handle_request submit_bio iomap_dio_rw|filesystem|a block device",
                "io_schedule blk_mq_get_tag submit_bio ext4_bio_write_folio|filesystem|a block device",
                "xfs_iunpin_wait@xfs xfs_reclaim_inode@xfs shrink_slab|filesystem|while the kernel was freeing memory",
                "__mutex_lock_slowpath mutex_lock uvm_gpu_retain_by_uuid@nvidia_uvm|gpu|NVIDIA",
                "schedule_timeout kcl_fence_default_wait@amdkcl dma_fence_wait_timeout amdgpu_bo_create@amdgpu|gpu|AMD",
                "__refrigerator rpc_wait_bit_killable@sunrpc|other|to be thawed",
                "io_schedule __folio_lock migrate_pages compact_zone page_cache_ra_order nfs_readahead@nfs|other|to free memory",
                "rwsem_down_read_slowpath do_user_addr_fault copy_page_to_iter ll_file_read@lustre|other|in rwsem_down_read_slowpath.",
                "call_rwsem_down_read_failed down_read proc_pid_cmdline_read|other|in call_rwsem_down_read_failed.",
                "nfsd4_cb_wait@nfsd svc_process@sunrpc|other|own NFS server",
                "wait_for_completion scan_file@antivirus nfs_file_open@nfs|other|the kernel module antivirus"
            })
    void theInnermostKnownFrameNamesTheCause(String frames, String kind, String words) {
        Finding finding = verdict(thread(null, 0), site(frames));
        assertThat(finding.kind()).isEqualTo("stuck." + kind);
        assertThat(finding.summary()).contains(words);
        if (words.contains("memory") || kind.equals("other"))
            assertThat(finding.summary()).doesNotContain("Memory is not the cause");
    }

    @Test
    void aModuleThatTheTableLacksIsAFileSystemIfOneIsMountedWithItsName() {
        assertThat(verdict(thread(null, 0), site("xy_wait@xyfs vfs_read", new Mount("/x", "xyfs", "x", "0:9", true)))
                        .summary())
                .contains("waiting for the file system xyfs (mount /x)");
    }

    @Test
    void aFuseConnectionIsOfferedForAbortOnlyWhenItIsTheOnlyOne() {
        Mount first = new Mount("/cvmfs/a", "fuse", "cvmfs2", "0:61", true);
        Mount second = new Mount("/cvmfs/b", "fuse", "cvmfs2", "0:62", true);
        WaitSite both = site("request_wait_answer@fuse", first, second);
        assertThat(verdict(thread(null, 0), both).fix().action()).isEqualTo("close-node");
        assertThat(verdict(thread(null, 0), both.narrowedBy(site("", second))).fix())
                .extracting(Fix::action, Fix::target)
                .containsExactly("abort-fuse", "62");
    }

    @Test
    void manyBehindOnePointAtThatOneAndBehindTwoAtNeither() {
        List<StuckTask> tasks = new ArrayList<>(List.of(
                service(1, "ls", "rwsem_down_read_slowpath lookup_slow"),
                service(2, "du", "rwsem_down_read_slowpath iterate_dir"),
                service(3, "rm", "rpc_wait_bit_killable@sunrpc do_unlinkat")));
        assertThat(Hangs.of(tasks, DriverMessages.Recent.NONE, 9))
                .extracting(Finding::summary)
                .satisfiesExactly(
                        ls -> assertThat(ls)
                                .contains(
                                        "one of 2 tasks that wait for a lock, probably behind process 3 (rm), which is waiting for an NFS server"),
                        du -> assertThat(du).contains("behind process 3 (rm)"),
                        rm -> assertThat(rm).contains("2 other tasks wait for a lock"));
        tasks.add(service(4, "cp", "xlog_grant_head_wait@xfs"));
        assertThat(Hangs.of(tasks, DriverMessages.Recent.NONE, 9))
                .noneMatch(finding -> finding.summary().contains("behind"));
    }

    @Test
    void outsideJobsADriversIdleDaemonIsLeftAloneAndTheStartdComesFirst() {
        assertThat(Hangs.matters(service(1, "vendord", "wait_event@vendor __x64_sys_ioctl")))
                .isFalse();
        assertThat(Hangs.matters(service(1, "nvidia-smi", "os_acquire_mutex@nvidia __x64_sys_ioctl")))
                .isTrue();
        assertThat(Hangs.of(
                        List.of(
                                service(1, "df", "rpc_execute@sunrpc"),
                                service(2, "condor_startd", "rpc_execute@sunrpc")),
                        DriverMessages.Recent.NONE,
                        1))
                .singleElement()
                .satisfies(startd -> {
                    assertThat(startd.summary()).contains("(condor_startd)", "no job can start");
                    assertThat(startd.fix()).isNull();
                });
    }
}
