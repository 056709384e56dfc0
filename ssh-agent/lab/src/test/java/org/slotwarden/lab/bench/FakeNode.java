package org.slotwarden.lab.bench;

import static java.util.Objects.requireNonNull;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slotwarden.lab.AgentClient;
import org.slotwarden.lab.Host;
import org.slotwarden.protocol.wire.Wire;

/**
 * A cgroup v2 node without swap, as a tree of plain files, with stand-ins for HTCondor's tools. Each slot has 2 GiB and a job of 20
 * threads; every fourth is between 90% and 98% of its limit. Every job's memory moves by up to 6 MB, every few milliseconds.
 */
public final class FakeNode implements AutoCloseable {
    static final int THREADS = 20;
    private static final int STARTD = 99_999;
    private static final String BASE =
            "sys/fs/cgroup/system.slice/condor.service/htcondor/condor_var_lib_condor_execute_";
    private static final long CACHE_BYTES = 500 * MIB;
    /** Where they stand in a real file matters, since the reader stops at the last key that it wants. */
    private static final String STAT =
            "anon %d\nfile %d\nkernel 1298432\nkernel_stack 0\npagetables 40960\nsec_pagetables 0\npercpu 64\nsock 0\nvmalloc 0\nshmem 0\n"
                    + "file_mapped 643072\nfile_dirty 0\nfile_writeback 0\nswapcached 0\nanon_thp 0\nfile_thp 0\nshmem_thp 0\ninactive_anon 0\nactive_anon %1$d\ninactive_file %2$d\n"
                    + "active_file 0\nunevictable 0\nslab_reclaimable 1229080\nslab_unreclaimable 18848\nslab 1247928\n"
                    + "workingset_refault_file 256000\n".repeat(26);

    public final Path root;
    private final List<MappedByteBuffer> moving = new ArrayList<>();
    private final ScheduledExecutorService churn = Executors.newSingleThreadScheduledExecutor();
    private int beat;

    /** @param realPids if not empty, the slots' processes, in place of made-up ones */
    public FakeNode(int slots, List<Long> realPids) throws IOException {
        root = Files.createTempDirectory(Path.of("/dev/shm"), "slotwarden-bench");
        put("proc/self/mountinfo", "1 1 0:1 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n");
        put(
                "proc/meminfo",
                "MemTotal: " + slots * 3L * MIB + " kB\nMemFree: 1 kB\nMemAvailable: " + slots * MIB
                        + " kB\nSwapTotal: 0 kB\nSwapFree: 0 kB\n");
        put("proc/vmstat", "nr_free_pages 1\n".repeat(100) + "oom_kill 0\n");
        put("proc/stat", "cpu0 1 1\n".repeat(Math.min(slots, 256)) + "btime 1\n");
        put("dev/kmsg", "");
        process(STARTD, "condor_startd", 1, 1);
        StringJoiner ads = new StringJoiner(",\n", "[", "]");
        for (int i = 0; i < slots; i++) {
            int starter = 100_000 + i * 32;
            slot(i, realPids.isEmpty() ? starter + 1 : realPids.get(i));
            process(starter, "condor_starter", STARTD, 1);
            put("proc/" + starter + "/cmdline", "condor_starter\0-a\0slot1_" + i + "\0");
            process(starter + 1, "job", starter, realPids.isEmpty() ? THREADS : 1);
            put("proc/" + (starter + 1) + "/oom_score_adj", "800\n");
            put(
                    "proc/" + (starter + 1) + "/cgroup",
                    "0::" + BASE.substring("sys/fs/cgroup".length()) + "slot1_" + i + "@wn\n");
            ads.add(
                    "{\"Name\":\"slot1_%d@wn\",\"JobId\":\"%1$d.0\",\"GlobalJobId\":\"submit.example.org#%1$d.0#1798200355\",\"RemoteOwner\":\"alice@example.org\",\"JobStart\":1,\"Memory\":2048,\"Activity\":\"Busy\"}"
                            .formatted(i));
        }
        put("ads.json", ads.toString());
        tool("condor_status", "cat " + root + "/ads.json");
        tool("condor_reconfig", "true");
        tool("systemctl", "true");
        tool(
                "condor_config_val",
                "case $* in *-verbose*) ;; *ADDRESS_FILE) exec echo " + put("address", "<127.0.0.1:0>\n")
                        + " ;; *) exec echo " + root + "/config.d ;; esac\n" + "echo \"PREEMPT = $(grep -s 'HOLD = (' "
                        + root + "/run/holds.conf)\"");
        Future<?> unused = churn.scheduleAtFixedRate(this::move, 0, 5, TimeUnit.MILLISECONDS);
    }

    /** A command of the agent on this node, started as its package starts it. */
    public ProcessBuilder agentCommand(List<String> arguments) {
        Path target = Host.checkout().resolve("ssh-agent/daemon/target");
        ProcessBuilder builder = new ProcessBuilder(Host.checkout()
                .resolve("installers/agent/root/usr/bin/slotwarden-agent")
                .toString());
        builder.command().addAll(arguments);
        builder.environment()
                .putAll(Map.of(
                        "SLOTWARDEN_LIB", target + "/slotwarden-daemon.jar:" + target + "/lib",
                        "SLOTWARDEN_ROOT", root.toString(),
                        "SLOTWARDEN_RUN_DIR", root + "/run",
                        "SLOTWARDEN_STATE_DIR", root + "/state",
                        "SLOTWARDEN_CONFIG_DIR", root + "/etc",
                        "PATH", root + "/bin:" + System.getenv("PATH")));
        return builder;
    }

    public Process startDaemon() throws IOException {
        return agentCommand(List.of("daemon"))
                .redirectErrorStream(true)
                .redirectOutput(root.resolve("log").toFile())
                .start();
    }

    public AgentClient client() {
        return new AgentClient(root.resolve("run").resolve(Wire.ADMIN_SOCKET));
    }

    /** Leaves a slot's cgroup with no job, which gives an incident that has a fix. */
    public void leaveCgroupBehind(int index) throws IOException {
        slot(index, 0);
        put(BASE + "slot1_" + index + "@wn/cgroup.procs", "");
    }

    private void slot(int index, long pid) throws IOException {
        String cgroup = BASE + "slot1_" + index + "@wn/";
        long used = 2 * GIB * (index % 4 == 0 ? 90 + index / 4 % 9 : 20 + index % 61) / 100;
        put(cgroup + "cgroup.procs", pid + "\n");
        put(cgroup + "memory.events", "low 0\nhigh 0\nmax 0\noom 0\noom_kill 0\noom_group_kill 0\n");
        put(
                cgroup + "memory.pressure",
                "some avg10=0.00 avg60=0.00 avg300=0.00 total=0\nfull avg10=0.00 avg60=0.00 avg300=0.00 total=0\n");
        for (String file : List.of("memory.max", "memory.high", "memory.swap.max")) put(cgroup + file, "max\n");
        for (String file : List.of("memory.swap.current", "memory.peak", "cgroup.freeze")) put(cgroup + file, "0\n");
        mapMillions(put(cgroup + "memory.stat", STAT.formatted(used, CACHE_BYTES)), ("anon " + used).length());
        mapMillions(
                put(cgroup + "memory.current", (used + CACHE_BYTES) + "\n"),
                Long.toString(used + CACHE_BYTES).length());
    }

    /** Writing through a mapping raises no inotify event, just as a change in a real memory.stat raises none. */
    private void mapMillions(Path file, int end) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            moving.add(channel.map(FileChannel.MapMode.READ_WRITE, end - 7, 1));
        }
    }

    private void move() {
        byte digit = (byte) ('0' + beat++ % 7);
        moving.forEach(buffer -> buffer.put(0, digit));
    }

    private void process(int pid, String name, int parent, int threads) throws IOException {
        String stat = " (" + name + ") S " + parent + " 1 1 0 -1 4194304 560 0 6 0 12 340 0 0 20 0 " + threads + " 0 "
                + pid + " 2367488 408" + " 18446744073709551615 0 0 0 0 0 0".repeat(4) + "\n";
        put("proc/" + pid + "/stat", pid + stat);
        put("proc/" + pid + "/comm", name + "\n");
        put("proc/" + pid + "/status", "Uid:\t0\t0\t0\t0\n");
        for (int tid = pid; tid < pid + threads; tid++) put("proc/" + pid + "/task/" + tid + "/stat", tid + stat);
    }

    /** Makes a shell script stand in for a program that the agent runs. */
    public void tool(String name, String script) throws IOException {
        Files.setPosixFilePermissions(
                put("bin/" + name, "#!/bin/sh\n" + script + "\n"), PosixFilePermissions.fromString("rwx------"));
    }

    private Path put(String path, String text) throws IOException {
        Path file = root.resolve(path);
        Files.createDirectories(requireNonNull(file.getParent()));
        return Files.writeString(file, text);
    }

    @Override
    public void close() {
        churn.shutdownNow();
        Host.delete(root);
    }
}
