package org.slotwarden.core.inspect;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slotwarden.core.files.MemoryFiles;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.NodeReport;

/** The files of a node of 16 GiB on which all is well, until a test says otherwise. It has been up for 1,000 s. */
final class MadeUpNode {
    static final long BOOT_SECONDS = 1_800_000_000;
    static final long NOW_SECONDS = BOOT_SECONDS + 1000;
    static final int MASTER = 2;
    static final int STARTD = 3;

    final Map<String, String> files = new HashMap<>();
    final List<String> read = new ArrayList<>();
    private final int cgroups;
    private final List<String> ads = new ArrayList<>();
    private String version = "25.0.13";
    private long advertisedMiB = 14_336;

    MadeUpNode(int cgroups) {
        this.cgroups = cgroups;
        files.put(
                "/proc/self/mountinfo",
                cgroups == 2
                        ? "1 1 0:1 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n"
                        : Stream.of("memory", "freezer", "cpu,cpuacct", "pids")
                                .map(name -> "1 1 0:1 / /sys/fs/cgroup/%s rw - cgroup cgroup rw,%1$s\n".formatted(name))
                                .collect(joining()));
        files.put("/proc/stat", "cpu0 1\nbtime " + BOOT_SECONDS + "\n");
        files.put("/proc/uptime", "1000.00 1.00\n");
        files.put(
                Capture.CONFIG,
                "BASE_CGROUP = htcondor\nRESERVED_MEMORY = 2048\nSPOOL = /spool\nLOG = /log\nMAX_JOBS_SUBMITTED = 500000\n");
        memory(15_500, "");
        process(MASTER, "condor_master", 1, 0, "/condor.service");
        process(STARTD, "condor_startd", MASTER, 0, "/condor.service");
    }

    MadeUpNode memory(long availableMiB, String more) {
        return put(
                "/proc/meminfo",
                "MemTotal: " + (16 << 20) + " kB\nMemAvailable: " + availableMiB * 1024 + " kB\n" + more);
    }

    MadeUpNode put(String path, String text) {
        files.put(path, text);
        return this;
    }

    MadeUpNode config(String lines) {
        files.merge(Capture.CONFIG, lines + "\n", String::concat);
        return this;
    }

    MadeUpNode condor(String release, long totalMiB) {
        version = release;
        advertisedMiB = totalMiB;
        return this;
    }

    static String slot(int number) {
        return "/htcondor/condor_x_slot1_" + number + "@wn";
    }

    String directory(String cgroup) {
        return "/sys/fs/cgroup" + (cgroups == 1 ? "/memory" : "") + cgroup;
    }

    /** A claim with a starter, 100 * number, and a job of 1 GiB, but no process of the job. */
    MadeUpNode starter(int number, String moreAttributes) {
        process(100 * number, "condor_starter", STARTD, 0, "/condor.service");
        put(
                "/proc/" + 100 * number + "/cmdline",
                String.join("\0", "condor_starter", "-f", "-a2", "-a", "-a", "slot1_" + number, "submit", ""));
        return ad(
                "'Name':'slot1_%d@wn','State':'Claimed','Activity':'Busy','JobId':'%1$d.0','Memory':1024,'JobStart':%d%s"
                        .formatted(number, BOOT_SECONDS + number, moreAttributes));
    }

    MadeUpNode ad(String attributes) {
        ads.add(attributes);
        return this;
    }

    /** A contained job, whose process is 100 * number + 1. */
    MadeUpNode job(int number, String stat) {
        return starter(number, "").cgroup(slot(number), stat).jobProcess(100 * number + 1, 100 * number, slot(number));
    }

    MadeUpNode cgroup(String path, String stat) {
        for (String mount : cgroups == 2 ? List.of("") : List.of("/memory", "/freezer", "/cpu,cpuacct"))
            files.putIfAbsent("/sys/fs/cgroup" + mount + path + "/cgroup.procs", "");
        return put(directory(path) + "/memory.stat", stat);
    }

    /** memory.stat on v2, in MiB. */
    static String stat(long anon, long cache, long shared) {
        return "anon %d\nfile %d\nshmem %d\nactive_file %d\ninactive_file 0\n"
                .formatted(anon * MIB, (cache + shared) * MIB, shared * MIB, cache * MIB);
    }

    MadeUpNode jobProcess(int pid, int parent, String cgroup) {
        return process(pid, "job", parent, 1000, cgroup).put("/proc/" + pid + "/oom_score_adj", "800\n");
    }

    /** It started at its id, in hundredths of a second, and is in the session of its hundred's first job process. */
    MadeUpNode process(int pid, String name, int parent, int uid, String cgroup) {
        put(
                "/proc/" + pid + "/stat",
                "%d (%s) S %d 0 %d 0 0 0 0 0 0 0 0 0 0 0 20 0 1 0 %1$d 0\n"
                        .formatted(pid, name, parent, uid == 0 ? pid : pid / 100 * 100 + 1));
        put("/proc/" + pid + "/status", "Uid:\t" + uid + "\t0\t0\t0\n");
        put(
                "/proc/" + pid + "/cgroup",
                cgroups == 2
                        ? "0::" + cgroup + "\n"
                        : "4:pids:/condor.service\n3:cpu,cpuacct:%s\n2:freezer:%1$s\n1:memory:%1$s\n"
                                .formatted(cgroup));
        files.merge(directory(cgroup) + "/cgroup.procs", pid + "\n", String::concat);
        return this;
    }

    MadeUpNode change(String path, String from, String to) {
        assertThat(files.get(path)).contains(from);
        return put(path, files.get(path).replace(from, to));
    }

    MadeUpNode resident(int pid, long anonMiB) {
        files.merge(
                "/proc/" + pid + "/status",
                "VmRSS:\t%d kB\nRssAnon:\t%1$d kB\nRssShmem:\t0 kB\n".formatted(anonMiB * 1024),
                String::concat);
        return this;
    }

    NodeReport inspect() {
        String node = "'Name':'slot1@wn','State':'Unclaimed','DetectedMemory':16384,'TotalMemory':" + advertisedMiB
                + ",'CondorVersion':'$CondorVersion: " + version + " $'";
        put(
                Capture.SLOT_ADS,
                Stream.concat(Stream.of(node), ads.stream())
                        .collect(joining("},{", "[{", "}]"))
                        .replace('\'', '"'));
        MemoryFiles all = new MemoryFiles(files);
        return Inspection.ofCapture((NodeFiles) java.lang.reflect.Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {NodeFiles.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("read")) read.add((String) arguments[0]);
                    return method.invoke(all, arguments);
                }));
    }

    List<Finding> findings(String kindPrefix) {
        return inspect().findings().stream()
                .filter(finding -> finding.kind().startsWith(kindPrefix))
                .toList();
    }

    Finding finding(String kindPrefix) {
        List<Finding> found = findings(kindPrefix);
        assertThat(found).hasSize(1);
        return found.get(0);
    }
}
