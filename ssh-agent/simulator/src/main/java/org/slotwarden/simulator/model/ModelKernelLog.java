package org.slotwarden.simulator.model;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.slotwarden.core.oom.KernelRecord;

/** The modelled kernel's log, and the lines of its OOM reports. The kernel's lock guards it. */
final class ModelKernelLog {
    private static final int MAX_RECORDS = 1000;

    private final LongSupplier uptimeMillis;
    private final Deque<KernelRecord> records = new ArrayDeque<>();
    private Consumer<KernelRecord> listener = record -> {};
    private long nextSeq;

    ModelKernelLog(LongSupplier uptimeMillis) {
        this.uptimeMillis = uptimeMillis;
    }

    void add(String text) {
        KernelRecord record = new KernelRecord(nextSeq++, uptimeMillis.getAsLong(), text);
        records.add(record);
        if (records.size() > MAX_RECORDS) records.remove();
        listener.accept(record);
    }

    List<KernelRecord> records() {
        return List.copyOf(records);
    }

    void clear() {
        records.clear();
    }

    void follow(long afterSeq, Consumer<KernelRecord> next) {
        records.stream().filter(record -> record.seq() > afterSeq).forEach(next);
        listener = next;
    }

    void header(ModelJob job) {
        add(job.workload.program() + " invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=800");
    }

    void stats(ModelJob job, long usageBytes, long limitBytes, String stats) {
        add("memory: usage " + usageBytes / 1024 + "kB, limit " + limitBytes / 1024 + "kB, failcnt 1");
        add("Memory cgroup stats for " + job.cgroup.path() + ":");
        add(stats);
    }

    void victim(ModelJob job, String constraint, long anon, boolean nodeWide) {
        String path = job.cgroup.path();
        String name = job.workload.program();
        add("oom-kill:constraint=CONSTRAINT_" + constraint + ",cpuset=/,mems_allowed=0-1,"
                + (nodeWide ? "global_oom" : "oom_memcg=" + path) + ",task_memcg=" + path + ",task=" + name + ",pid="
                + job.pid() + ",uid=1000");
        add((nodeWide ? "Out" : "Memory cgroup out") + " of memory: Killed process " + job.pid() + " (" + name
                + ") total-vm:" + job.usedBytes() / 1024 + "kB, anon-rss:" + anon / 1024
                + "kB, file-rss:0kB, shmem-rss:" + job.sharedBytes / 1024
                + "kB, UID:1000 pgtables:0kB oom_score_adj:800");
    }
}
