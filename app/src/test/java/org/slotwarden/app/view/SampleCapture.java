package org.slotwarden.app.view;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** An unpacked capture of wn777, on which job 77.0 uses 300 MiB of the 256 that it was given. */
final class SampleCapture {
    private SampleCapture() {}

    static Path in(Path root) throws IOException {
        String cgroup = "/system.slice/condor.service/htcondor/condor_var_lib_condor_execute_slot1_1@wn777.example.org";
        String stat = " 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 500 0 0\n";
        Map<String, String> files = Map.ofEntries(
                Map.entry("proc/self/mountinfo", "1 1 0:1 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n"),
                Map.entry("proc/sys/kernel/hostname", "wn777.example.org\n"),
                Map.entry("proc/meminfo", "MemTotal: 8388608 kB\nMemAvailable: 6291456 kB\n"),
                Map.entry("proc/stat", "cpu0 1 1\nbtime 1700000000\n"),
                Map.entry("proc/100/stat", "100 (condor_starter) S 99" + stat),
                Map.entry("proc/100/comm", "condor_starter\n"),
                Map.entry("proc/100/cmdline", "condor_starter\0-a\0slot1_1\0"),
                Map.entry("proc/100/status", "Uid:\t0\t0\t0\t0\n"),
                Map.entry("proc/99/stat", "99 (condor_startd) S 1" + stat),
                Map.entry("proc/99/comm", "condor_startd\n"),
                Map.entry("proc/99/status", "Uid:\t0\t0\t0\t0\n"),
                Map.entry("sys/fs/cgroup" + cgroup + "/memory.max", "max\n"),
                Map.entry("sys/fs/cgroup" + cgroup + "/memory.events", "oom 0\noom_kill 0\n"),
                Map.entry("proc/101/stat", "101 (job) S 100" + stat),
                Map.entry("sys/fs/cgroup" + cgroup + "/cgroup.procs", "101\n"),
                Map.entry("sys/fs/cgroup" + cgroup + "/memory.current", 300 * MIB + "\n"),
                Map.entry("sys/fs/cgroup" + cgroup + "/memory.stat", "anon " + 300 * MIB + "\nfile 0\nshmem 0\n"),
                Map.entry("condor/slots.json", """
                        [{"Name": "slot1_1@wn777.example.org", "JobId": "77.0", "GlobalJobId": "s#77.0#1", "RemoteOwner": "carol@example.org", "Memory": 256, "Activity": "Busy"}]"""));
        for (Map.Entry<String, String> file : files.entrySet()) {
            Files.createDirectories(root.resolve(file.getKey()).getParent());
            Files.writeString(root.resolve(file.getKey()), file.getValue());
        }
        return root;
    }
}
