package org.slotwarden.lab.bench;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.SlotNames;
import org.slotwarden.core.files.DirectoryFiles;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.kernel.FileSampleSource;
import org.slotwarden.core.run.RunTracker;
import org.slotwarden.core.sample.SlotSample;
import org.slotwarden.lab.Await;
import org.slotwarden.lab.Host;

/** Times the agent's sweeps beside a loop that only reads the same files and lists the same directories. */
final class SweepBench {
    private static final int ROUNDS = 21;

    /** Notes what is read. With {@code real}, processes come from this machine's /proc. */
    private static final class Tap implements NodeFiles {
        final List<String> reads = new ArrayList<>();
        final List<String> listings = new ArrayList<>();
        boolean recording;
        private final Path root;
        private final NodeFiles tree;
        private final NodeFiles machine = new DirectoryFiles(Path.of("/"));
        private final boolean real;

        Tap(Path root, boolean real) throws IOException {
            this.root = root;
            this.real = real;
            tree = new DirectoryFiles(root);
        }

        private NodeFiles note(List<String> list, String path) {
            boolean fromMachine = real && path.startsWith("/proc/") && Character.isDigit(path.charAt(6));
            if (recording) list.add(fromMachine ? path : root + path);
            return fromMachine ? machine : tree;
        }

        @Override
        public @Nullable String read(String path) {
            return note(reads, path).read(path);
        }

        @Override
        public List<String> names(String path) {
            return note(listings, path).names(path);
        }

        @Override
        public boolean exists(String path) {
            return tree.exists(path);
        }

        @Override
        public @Nullable Directory directory(String path) {
            return tree.directory(path);
        }

        @Override
        public Below readBelow(String path, String file, int maxDirectories) {
            return tree.readBelow(path, file, maxDirectories);
        }
    }

    private SweepBench() {}

    /** Gives the worst ratio at the target size. */
    static double run(List<Integer> sizes, int targetSize) throws IOException {
        Table.header("Sweep", "Slots", "Files", "Median CPU ms", "Bare loop", "Ratio");
        double worst = 0;
        for (int slots : sizes) {
            double ratio = onTree(slots, List.of());
            if (slots == targetSize) worst = ratio;
        }
        Path directory = Files.createTempDirectory("slotwarden-bench");
        List<Process> jobs = new ArrayList<>();
        try {
            Path job = Host.compile("job", directory);
            while (jobs.size() < targetSize)
                jobs.add(new ProcessBuilder(job.toString(), "threads", "" + (FakeNode.THREADS - 1), "sleep", "600")
                        .start());
            Await.until(
                    "their threads",
                    60,
                    () -> jobs.stream()
                            .allMatch(one -> requireNonNull(new File("/proc/" + one.pid() + "/task").list()).length
                                    == FakeNode.THREADS));
            return Math.max(
                    worst, onTree(targetSize, jobs.stream().map(Process::pid).toList()));
        } finally {
            jobs.forEach(Process::destroyForcibly);
            Host.delete(directory);
        }
    }

    private static double onTree(int slots, List<Long> realPids) throws IOException {
        try (FakeNode node = new FakeNode(slots, realPids)) {
            Tap files = new Tap(node.root, !realPids.isEmpty());
            FileSampleSource source = new FileSampleSource(files, SlotNames.CONDOR);
            // As the daemon does once it watches for cgroups that come and go.
            source.cgroupsChanged();
            RunTracker tracker = new RunTracker(SlotNames.CONDOR);
            List<SlotSample> found = source.sample(true).slots();
            double memory = realPids.isEmpty()
                    ? compare("memory", slots, files, () -> tracker.update(source.sample(false)))
                    : 0;
            return Math.max(
                    memory,
                    compare(
                            realPids.isEmpty() ? "threads" : "threads, real /proc",
                            slots,
                            files,
                            () -> found.forEach(slot -> source.threads(slot.cgroup(), Set.of(), false))));
        }
    }

    private static double compare(String name, int slots, Tap files, Runnable sweep) throws IOException {
        files.reads.clear();
        files.listings.clear();
        files.recording = true;
        sweep.run();
        files.recording = false;
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        byte[] buffer = new byte[8192];
        List<Long> ours = new ArrayList<>();
        List<Long> bare = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            long start = clock.getCurrentThreadCpuTime();
            sweep.run();
            long middle = clock.getCurrentThreadCpuTime();
            for (String path : files.listings) requireNonNull(new File(path).list());
            for (String path : files.reads) {
                try (InputStream in = new FileInputStream(path)) {
                    in.read(buffer);
                } catch (FileNotFoundException absent) {
                    // The sweep looked for it too.
                }
            }
            ours.add(middle - start);
            bare.add(clock.getCurrentThreadCpuTime() - middle);
        }
        double ratio = (double) Table.percentile(ours, 50) / Table.percentile(bare, 50);
        Table.row(
                name,
                slots,
                files.reads.size(),
                Table.percentile(ours, 50) / 1e6,
                Table.percentile(bare, 50) / 1e6,
                ratio);
        return ratio;
    }
}
