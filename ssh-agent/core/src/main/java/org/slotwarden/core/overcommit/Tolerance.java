package org.slotwarden.core.overcommit;

/** The most that can be done to a job to make room, with no risk that the job is held or removed as a result. */
public enum Tolerance {
    /** The job has a run-time limit, someone or something is waiting for the job, or nothing is known about it. */
    NONE,
    /** The job can wait in swap, but must not be restarted. */
    PARKING,
    /** The job can be parked or restarted. */
    REQUEUE;

    public boolean allows(Tolerance needed) {
        return compareTo(needed) >= 0;
    }

    public Tolerance atMost(Tolerance most) {
        return allows(most) ? most : this;
    }
}
