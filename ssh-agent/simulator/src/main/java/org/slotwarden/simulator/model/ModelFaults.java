package org.slotwarden.simulator.model;

import static org.slotwarden.protocol.text.Sizes.GIB;

import org.jspecify.annotations.Nullable;

/** Stages the faults of a node that have nothing to do with its jobs' memory. */
public record ModelFaults(ModelKernel kernel) {
    public static final long SCRATCH_BYTES = 500 * GIB;

    /** @param job the job that filled the scratch disk, or null */
    public void fillScratch(@Nullable ModelJob job) {
        kernel.scratchFreeBytes = 0;
        synchronized (kernel) {
            if (job != null) job.sandboxBytes = SCRATCH_BYTES * 9 / 10;
        }
    }

    public void emptyScratch() {
        kernel.scratchFreeBytes = SCRATCH_BYTES;
    }

    /** Ends the hangs of all jobs and services. */
    public void endHangs() {
        synchronized (kernel) {
            kernel.hungServices.clear();
            kernel.jobs.values().forEach(job -> job.hangOver = true);
        }
    }

    public void setExitStatus(ModelJob job, int status) {
        synchronized (kernel) {
            job.exitStatus = status;
        }
    }

    public void log(String line) {
        synchronized (kernel) {
            kernel.log.add(line);
        }
    }

    public void killForMemoryError(ModelJob job) {
        synchronized (kernel) {
            log("Memory failure: 0x1a2b3c: Sending SIGBUS to " + job.workload.program() + ":" + job.pid()
                    + " due to hardware memory corruption");
            kernel.end(job, "completed");
        }
    }
}
