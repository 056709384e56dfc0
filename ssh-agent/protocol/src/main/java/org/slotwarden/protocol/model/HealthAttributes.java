package org.slotwarden.protocol.model;

import java.util.List;

/** The attributes that an agent publishes in its startd's ad. Any user who may write to the pool can forge them. */
public final class HealthAttributes {
    /** When the agent last sampled, in seconds by the node's clock. */
    public static final String AT = "SlotwardenAt";

    public static final String VERSION = "SlotwardenVersion";
    public static final String MODE = "SlotwardenMode";

    /** The severity of the worst open finding, or "none". */
    public static final String WORST = "SlotwardenWorst";

    /** The kinds of the open findings above advice, worst first, with commas between them. */
    public static final String KINDS = "SlotwardenKinds";

    public static final String JOBS = "SlotwardenJobs";
    public static final String TOTAL_MIB = "SlotwardenTotalMiB";
    public static final String AVAILABLE_MIB = "SlotwardenAvailableMiB";
    public static final List<String> ALL = List.of(AT, VERSION, MODE, WORST, KINDS, JOBS, TOTAL_MIB, AVAILABLE_MIB);

    private HealthAttributes() {}
}
