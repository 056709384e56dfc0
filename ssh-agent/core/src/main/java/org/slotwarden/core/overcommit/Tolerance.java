package org.slotwarden.core.overcommit;

/** The most that can be done to a job to make room, with no risk that it is held or removed for that. */
public enum Tolerance {
    /** It has a limit on its run time, someone or something waits for it, or nothing is known of it. */
    NONE,
    /** It can wait in swap, but may run only once. */
    PARKING,
    /** It can also start again. */
    REQUEUE;

    public boolean allows(Tolerance needed) {
        return compareTo(needed) >= 0;
    }

    public Tolerance atMost(Tolerance most) {
        return allows(most) ? most : this;
    }
}
