package org.slotwarden.core.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotwarden.core.condor.SlotNames;
import org.slotwarden.core.files.DirectoryFiles;
import org.slotwarden.core.sample.BlockedThread;
import org.slotwarden.core.sample.Mount;
import org.slotwarden.core.sample.Room;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotSample;
import org.slotwarden.core.sample.Starter;
import org.slotwarden.core.sample.WaitSite;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.model.ProcessReport;

class FileSampleSourceTest {
    private static final String N = "_var_lib_condor_execute_slot1_1@wn1";
    private static final String V2 = "31 23 0:26 / /sys/fs/cgroup rw shared:8 - cgroup2 cgroup2 rw\n";
    private static final String HYBRID = """
            32 31 0:27 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw
            35 31 0:30 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory
            38 31 0:33 / /sys/fs/cgroup/freezer rw - cgroup cgroup rw,freezer
            """;

    @TempDir
    Path root;

    private void put(String path, String text) throws IOException {
        Path file = root.resolve(path.substring(1));
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }

    private void process(int pid, String name, char state, int parent, int uid) throws IOException {
        String stat = pid + " (" + name + ") " + state + " " + parent + " 0 0 0 0 0 0 0 0 0 0 0 0 0 20 0 1 0 " + pid
                + " 0 0\n";
        put("/proc/" + pid + "/stat", stat);
        put("/proc/" + pid + "/task/" + pid + "/stat", stat);
        put("/proc/" + pid + "/status", "Name:\tx\nUid:\t" + uid + "\t100\t0\t100\n");
    }

    private FileSampleSource source(String mounts) throws IOException {
        put("/proc/self/mountinfo", mounts);
        return new FileSampleSource(new DirectoryFiles(root), SlotNames.CONDOR);
    }

    private SlotSample only(FileSampleSource source) {
        List<SlotSample> slots = source.sample(true).slots();
        assertThat(slots).hasSize(1);
        return slots.get(0);
    }

    @ParameterizedTest
    @CsvSource({
        "1, /htcondor/condorN, ''",
        "1, /htcondor/N, ''",
        "1, /system.slice/condor.service/condorN, ''",
        "2, /htcondor/condorN, ''",
        "2, /system.slice/condor.service/htcondor/condorN, ''",
        "2, /system.slice/htcondor/N.slice, /N.scope",
        "2, /system.slice/condor.service/STARTER_slot1_1.slice/htcondor/N.slice, /N.scope",
        "2, /htcondor/condorN, /pilot/condor_tmp_slot9_9@other"
    })
    void everyLayoutGivesTheOutermostCgroup(int version, String slot, String below) throws IOException {
        String path = slot.replaceFirst("N(\\.slice)?$", N + "$1");
        put(
                "/sys/fs/cgroup" + (version == 1 ? "/memory" : "") + path + below.replace("N", N) + "/cgroup.procs",
                "20\n");
        process(10, "condor_starter", 'S', 5, 0);
        process(20, "job", 'S', 10, 1000);
        FileSampleSource source = source(version == 1 ? HYBRID : V2);
        assertThat(source.facts().cgroupVersion()).isEqualTo(version);
        assertThat(only(source).cgroup().path()).isEqualTo(path);
        assertThat(only(source).starter()).isEqualTo(new Starter(10, 10, false));
        assertThat(SlotNames.CONDOR.guess(path)).isEqualTo("slot1_1");
        assertThat(SlotNames.CONDOR.belongsTo(path, "slot1_1@wn1")).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aJobTooFarDownToWalkToIsStillFound(boolean kernelNamesItsCgroup) throws IOException {
        String deep = "/htcondor/condor" + N + "/a".repeat(40);
        put("/sys/fs/cgroup" + deep + "/cgroup.procs", "20\n");
        process(5, "condor_startd", 'S', 1, 0);
        for (int slot = 1; slot <= 2; slot++) {
            process(9 + slot, "condor_starter", 'S', 5, 0);
            put("/proc/" + (9 + slot) + "/cmdline", "condor_starter\0-a\0slot1_" + slot + "\0");
            process(19 + slot, "job", 'S', 9 + slot, 1000);
        }
        if (kernelNamesItsCgroup) put("/proc/20/cgroup", "0::" + deep + "\n");
        FileSampleSource source = source(V2);
        assertThat(only(source).starter()).isEqualTo(new Starter(10, 10, false));
        assertThat(source.pids(only(source).cgroup())).containsExactly(20);
    }

    @Test
    void theBootTimeFollowsTheClockAndRemembersWhatItWas() throws IOException {
        put("/proc/stat", "btime 1000\n");
        FileSampleSource source = source(V2);
        put("/proc/stat", "btime 5000\n");
        source.sample(true);
        source.sample(true);
        assertThat(source.facts().bootsMillis()).containsExactly(5_000_000L, 1_000_000L);
    }

    @Test
    void lookalikesAreNoSlots() throws IOException {
        put("/sys/fs/cgroup/htcondor/" + N + "/sshd.slice/sshd.scope/cgroup.procs", "1\n");
        put("/sys/fs/cgroup/user.slice/user-1000.slice/user@1000.service/htcondor/condor" + N + "/cgroup.procs", "1\n");
        put("/sys/fs/cgroup/system.slice/docker-abc.scope/htcondor/condor" + N + "/cgroup.procs", "1\n");
        assertThat(source(V2).sample(true).slots()).isEmpty();
    }

    @Test
    void aUsersProcessNamedLikeAStarterIsNone() throws IOException {
        put("/sys/fs/cgroup/htcondor/condor" + N + "/cgroup.procs", "20\n");
        process(10, "condor_starter", 'S', 5, 1000);
        process(20, "job", 'S', 10, 1000);
        assertThat(only(source(V2)).starter()).isNull();
    }

    @Test
    void whatIsMissingIsUnknownAndSparesTheOtherSlots() throws IOException {
        put("/sys/fs/cgroup/htcondor/condor" + N + "/memory.stat", "anon 5\nnew_key 1\nfile 9\nshmem 2\n");
        put("/sys/fs/cgroup/htcondor/condor" + N + "/memory.max", "max\n");
        put("/sys/fs/cgroup/htcondor/condor" + N + "2/memory.stat", "anon lots\nshmem 0");
        List<SlotSample> slots = source(V2).sample(true).slots();
        assertThat(slots)
                .extracting(
                        slot -> slot.memory().usedBytes(),
                        slot -> slot.memory().cacheBytes(),
                        slot -> slot.memory().swapBytes(),
                        slot -> slot.status().limits().memory())
                .containsExactlyInAnyOrder(tuple(7L, 7L, null, Limit.UNLIMITED), tuple(null, null, null, null));
    }

    @Test
    void anOldV1KernelsSharedMemoryIsEstimated() throws IOException {
        put(
                "/sys/fs/cgroup/memory/htcondor/condor" + N + "/memory.stat",
                "rss 1\ntotal_cache 100\ntotal_rss 10\ntotal_inactive_file 25\ntotal_active_file 5\n");
        put("/sys/fs/cgroup/memory/htcondor/condor" + N + "/memory.limit_in_bytes", "9223372036854771712\n");
        SlotSample slot = only(source(HYBRID));
        assertThat(slot.memory())
                .extracting(SlotMemory::usedBytes, SlotMemory::cacheBytes, SlotMemory::dirtyBytes)
                .containsExactly(80L, 30L, null);
        assertThat(slot.status().limits().memory()).isEqualTo(Limit.UNLIMITED);
    }

    @Test
    void handedBackPagesAndSwapCacheAreNotJudged() throws IOException {
        put(
                "/sys/fs/cgroup/htcondor/condor" + N + "/memory.stat",
                "anon 300\nfile 50\nshmem 0\nswapcached 20\ninactive_file 150\nactive_file 0\nslab_reclaimable 7\n");
        put("/sys/fs/cgroup/htcondor/condor" + N + "/memory.swap.current", "60\n");
        SlotMemory memory = only(source(V2)).memory();
        assertThat(memory.judgedBytes(true)).isEqualTo(300 - 100 + 60 - 20);
        assertThat(memory.reclaimableBytes()).isEqualTo(157);
    }

    @Test
    void lockedFilePagesAreUsedAndLockedPrivateOnesCountOnce() throws IOException {
        put(
                "/sys/fs/cgroup/htcondor/condor" + N + "/memory.stat",
                "anon 300\nfile 450\nshmem 0\ninactive_anon 100\nactive_anon 0\ninactive_file 40\nactive_file 0\nunevictable 600\n");

        assertThat(only(source(V2)).memory())
                .extracting(SlotMemory::lockedBytes, SlotMemory::usedBytes, SlotMemory::cacheBytes)
                .containsExactly(400L, 700L, 50L);
    }

    @Test
    void onlyTheFilesThatAJobsOwnProcessesLockAreItsOwn() throws IOException {
        String slot = "/sys/fs/cgroup/htcondor/condor" + N;
        put(
                slot + "/memory.stat",
                "anon 0\nfile 90000\nshmem 0\ninactive_anon 0\nactive_anon 0\ninactive_file 0\nactive_file 0\nunevictable 90000\n");
        put(slot + "/cgroup.procs", "");
        FileSampleSource source = source(V2);
        SlotCgroup cgroup = only(source).cgroup();
        assertThat(source.countPages(cgroup)).isNull();

        put(slot + "/cgroup.procs", "20\n");
        put("/proc/20/status", "VmLck:\t 70 kB\n");
        put("/proc/20/smaps", """
                1000-2000 rw-p 00000000 00:00 0\s
                Rss: 40 kB
                Anonymous: 40 kB
                VmFlags: rd wr lo\s
                2000-3000 r--s 00000000 fe:00 17   /data/locked file
                Rss: 12 kB
                Anonymous: 0 kB
                VmFlags: rd lo\s
                3000-4000 r--s 00000000 fe:00 18   /data/read
                Rss: 50 kB
                Anonymous: 0 kB
                VmFlags: rd\s
                4000-5000 rw-s 00000000 00:01 19   /dev/shm/queue
                Rss: 18 kB
                Anonymous: 0 kB
                VmFlags: rd lo\s
                """);
        assertThat(source.countPages(cgroup).own().lockedBytes()).isEqualTo(12 * 1024);
    }

    @Test
    void aProcessNameCannotShiftTheFields() throws IOException {
        put("/sys/fs/cgroup/htcondor/condor" + N + "/cgroup.procs", "20\n20\n21\n");
        process(20, "x) D 1 (\ny", 'S', 10, 1000);
        process(21, "y", 'D', 20, 1000);
        put("/proc/21/task/21/wchan", "0");
        FileSampleSource source = source(V2);
        SlotCgroup cgroup = only(source).cgroup();
        assertThat(source.processes(cgroup, Set.of()))
                .extracting(ProcessReport::name, ProcessReport::state, ProcessReport::parentPid)
                .containsExactly(tuple("x) D 1 (\ny", "S", 10), tuple("y", "D", 20));
        assertThat(source.threads(cgroup, Set.of(), false).blocked())
                .extracting(BlockedThread::tid, BlockedThread::waitChannel)
                .containsExactly(tuple(21, null));
    }

    @Test
    void aThreadThatV1HasFrozenIsNotBlocked() throws IOException {
        put("/sys/fs/cgroup/memory/htcondor/condor" + N + "/cgroup.procs", "20\n");
        process(20, "job", 'D', 10, 1000);
        put("/proc/20/cgroup", "6:freezer:/htcondor/payload\n");
        put("/sys/fs/cgroup/freezer/htcondor/payload/freezer.state", "FROZEN\n");
        FileSampleSource source = source(HYBRID);
        assertThat(source.threads(only(source).cgroup(), Set.of(), false).blocked())
                .isEmpty();
    }

    @Test
    void slotsAreListedAgainOnlyAfterAChangeOnceChangesAreTold() throws IOException {
        put("/sys/fs/cgroup/htcondor/condor" + N + "/cgroup.procs", "");
        FileSampleSource source = source(V2);
        source.cgroupsChanged();
        source.sample(false);
        put("/sys/fs/cgroup/htcondor/condor" + N + "2/cgroup.procs", "");
        assertThat(source.sample(false).slots()).hasSize(1);
        source.cgroupsChanged();
        assertThat(source.sample(false).slots()).hasSize(2);
    }

    @Test
    void aBlockedCallsMountComesFromItsDescriptor() throws IOException {
        put("/proc/7/task/8/stack", "[<0>] nfs_wait_on_request+0x1e/0x90 [nfs]\n[<0>] __x64_sys_fsync+0x1/0x2\n");
        put("/proc/7/task/8/syscall", "74 0x1a 0x0 0x0\n");
        put("/proc/7/task/8/fdinfo/26", "pos:\t0\nmnt_id:\t52\n");
        put("/proc/7/task/8/status", "SigPnd:\t0000000000000000\nShdPnd:\t0000000000000100\n");
        put(
                "/proc/7/mountinfo",
                "51 1 0:1 / /a rw - nfs4 one:/a rw\n52 1 0:2 / /my\\040data rw shared:1 - nfs4 [fd00::2]:/b rw\n");
        assertThat(source(V2).waitSite(new BlockedThread(7, 8, 1, "job", null, 0L, false)))
                .extracting(site -> site.openOn().point(), site -> site.openOn().server(), WaitSite::killPending)
                .containsExactly("/my data", "[fd00::2]", true);
    }

    @Test
    void ofSeveralFuseMountsOnlyOneWithARequestWaitingCanBeTheCause() throws IOException {
        put("/proc/7/task/8/stack", "[<0>] request_wait_answer+0x1e/0x90 [fuse]\n");
        put(
                "/proc/7/mountinfo",
                "51 1 0:61 / /cvmfs/a rw - fuse cvmfs2 rw\n52 1 0:62 / /cvmfs/b rw - fuse cvmfs2 rw\n53 1 0:62 / /bound rw - fuse cvmfs2 rw\n");
        put("/sys/fs/fuse/connections/61/waiting", "0\n");
        put("/sys/fs/fuse/connections/62/waiting", "3\n");
        put("/proc/7/fdinfo/4", "mnt_id:\t53\n");
        put("/proc/9/maps", "7f00-7f10 r-xp 00000000 00:3d 77 /cvmfs/a/lib.so\n");
        FileSampleSource source = source(V2);
        assertThat(source.waitSite(new BlockedThread(7, 8, 1, "job", null, 0L, true))
                        .mounts())
                .extracting(Mount::point, Mount::fuseConnection)
                .containsExactly(tuple("/cvmfs/b", "62"));
        assertThat(source.usesFuse(Set.of(7), "62")).isTrue();
        assertThat(source.usesFuse(Set.of(7), "61")).isFalse();
        assertThat(source.usesFuse(Set.of(9), "61")).isTrue();
    }

    @Test
    void roomAllowsForZfsAndForALimitOnAllJobs() throws IOException {
        put("/proc/meminfo", "MemTotal:  1000 kB\nMemAvailable:  100 kB\n");
        put("/proc/spl/kstat/zfs/arcstats", "name type data\nc_min       4    1024\nsize        4    3072\n");
        assertThat(source(V2).room()).isEqualTo(new Room(102 * 1024, 1000 * 1024, 0, 0));
        put("/sys/fs/cgroup/htcondor/condor" + N + "/cgroup.procs", "");
        put("/sys/fs/cgroup/htcondor/memory.max", "5000\n");
        put("/sys/fs/cgroup/htcondor/memory.current", "4900\n");
        put("/sys/fs/cgroup/htcondor/memory.stat", "inactive_file 400\nactive_file 0\n");
        FileSampleSource source = source(V2);
        source.sample(true);
        assertThat(source.room()).isEqualTo(new Room(500, 5000, 0, 0));
    }

    /** As seen on Linux 7.2. With a shell beside the job, the child's figures are not the slot's. */
    @ParameterizedTest
    @CsvSource({"190, 190", "100, 77"})
    void aSlotWhoseCountersLagIsMeasuredByTheChildThatHasItsCharge(long childMiB, long usedMiB) throws IOException {
        String slot = "/sys/fs/cgroup/htcondor/" + N + ".slice/";
        put(slot + "memory.stat", "anon " + (77L << 20) + "\nfile 0\nshmem 0\n");
        put(slot + "memory.current", (190L << 20) + "\n");
        put(slot + N + ".scope/memory.stat", "anon " + (childMiB << 20) + "\nfile 0\nshmem 0\n");
        put(slot + N + ".scope/memory.current", (childMiB << 20) + "\n");
        put(slot + N + ".scope/cgroup.procs", "20\n");
        process(10, "condor_starter", 'S', 5, 0);
        process(20, "job", 'S', 10, 1000);
        assertThat(only(source(V2)).memory().usedBytes()).isEqualTo(usedMiB << 20);
    }
}
