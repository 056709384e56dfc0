package org.slotwarden.daemon.node;

import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.slotwarden.core.oom.KernelRecord;
import org.slotwarden.core.sample.SlotCgroup;

/** What the kernel tells the agent without being asked. Listeners are called on any thread and must not block. */
public interface Signals {
    /** What is in the kernel log now. This may take a while. */
    List<KernelRecord> pastRecords() throws IOException;

    /** Starts to deliver the kernel log records after {@code afterSeq}. */
    void followLog(long afterSeq, Consumer<KernelRecord> listener);

    /** What the kernel and the services that kill for memory logged in the boot before this one. This may take a while. */
    void readLastBoot(Consumer<SystemJournal.Entry> listener) throws IOException;

    /** Starts to deliver what the services that kill for memory have logged in this boot. An entry may come more than once. */
    void followKillers(Consumer<SystemJournal.Entry> listener);

    /** Starts to say when a slot cgroup may have come or gone. */
    void followCgroups(Runnable listener);

    /** Called after each sample, which may have found new parent cgroups to watch. */
    void sampled();

    /** @param listener called when the cgroup's limit is written, and when the limit is reached if the kernel reports that */
    Probe probe(SlotCgroup cgroup, Runnable listener) throws IOException;

    /** The cheapest way to read one cgroup's charge. */
    interface Probe extends AutoCloseable {
        /** Negative once the cgroup is gone. */
        long chargedBytes();

        @Override
        void close();
    }
}
