package org.slotwarden.core.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slotwarden.core.files.DirectoryFiles;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.Mount;
import org.slotwarden.core.sample.Scratch;

class DiskReaderTest {
    private static final String MOUNTS = """
            1 0 8:1 / / rw - ext4 /dev/sda1 rw,errors=remount-ro
            2 1 253:2 / /scratch rw - xfs /dev/mapper/scratch ro
            3 1 0:51 / /data rw - nfs4 nfs01:/data rw
            4 2 253:9 / /scratch/condor/dir_77 rw - ext4 /dev/mapper/job rw
            5 1 0:52 / /cvmfs/a ro - fuse cvmfs2 ro,user_id=0,allow_other
            6 1 0:53 / /home/alice/mnt rw - fuse.sshfs sshfs rw,user_id=1000
            """;

    @TempDir
    Path root;

    private NodeFiles files;

    @BeforeEach
    void layOut() throws IOException {
        Files.writeString(Files.createDirectories(root.resolve("proc/1")).resolve("mountinfo"), MOUNTS);
        files = new DirectoryFiles(root);
    }

    private void link(String path, String target) throws IOException {
        Files.createDirectories(root.resolve(path).getParent());
        Files.createSymbolicLink(root.resolve(path), Path.of(target));
    }

    @Test
    void scratchIsFollowedThroughLinksAndNeverOntoTheNetwork() throws IOException {
        link("var/execute", "../scratch/condor");
        link("var/remote", "/data/execute");
        link("var/loop", "loop");
        assertThat(new DiskReader(files).scratch(List.of("/var/execute/", "/var/remote", "/var/loop", "/var/plain")))
                .containsExactly(
                        new Scratch("/var/execute/", "/scratch", true, null),
                        new Scratch("/var/plain", "/", false, null));
    }

    @Test
    void aJobsOwnVolumeIsNotTheNodes() throws IOException {
        link("sys/dev/block/8:1", "../../devices/pci0/block/sda/sda1");
        link("sys/dev/block/253:2", "../../devices/virtual/block/dm-2");
        link("sys/dev/block/253:9", "../../devices/virtual/block/dm-9");
        assertThat(Stream.of("sda", "sda1", "dm-2", "dm-9", "sdb").map(new DiskReader(files)::mountPoint))
                .containsExactly("/", "/", "/scratch", null, null);
    }

    @Test
    void fuseIsTheSitesOnlyIfRootMountedItForTheWholeNode() throws IOException {
        Files.writeString(
                Files.createDirectories(root.resolve("proc/9")).resolve("mountinfo"),
                MOUNTS + "7 1 0:54 / /cvmfs/own ro - fuse cvmfs2 ro,user_id=0\n");
        assertThat(MountTable.of(files, 9).byId(MountTable.ofNode(files)).values())
                .filteredOn(mount -> mount.fuseConnection() != null && mount.bySite())
                .extracting(Mount::point)
                .containsExactly("/cvmfs/a");
    }
}
