package org.slotwarden.core.sample;

/**
 * The {@code condor_starter} that runs a job.
 *
 * @param startTicks when it started, in hundredths of a second since boot
 * @param sharesCgroup whether the job's cgroup holds a process older than this starter, left by an earlier job
 */
public record Starter(int pid, long startTicks, boolean sharesCgroup) {
    public Task task() {
        return new Task(pid, startTicks);
    }
}
