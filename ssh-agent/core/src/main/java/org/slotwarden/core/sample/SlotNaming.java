package org.slotwarden.core.sample;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** How the batch system names slots and their cgroups. */
public interface SlotNaming {
    /** "slot1_2" before "slot1_10". */
    Comparator<String> ORDER = Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

    /** Whether a directory has the name of a slot's cgroup. */
    boolean isSlot(String name, int cgroupVersion);

    /** Whether this cgroup belongs to the slot with this full name, such as "slot1_1@host". */
    boolean belongsTo(String path, String slotName);

    /** Like {@link #belongsTo}, by short name. Ambiguous: the cgroup of "big_slot1_1" also matches "slot1_1". */
    boolean mayBelongTo(String path, String shortName);

    /** The best short name that the path alone gives. The startd's name is better when there is one. */
    String guess(String path);

    String shorten(String slotName);

    /** The slot cgroup that a path belongs to, or null. Takes the outermost match, since the job names the cgroups below. */
    @Nullable
    String slotPath(String path, int cgroupVersion);

    /** The cgroup that a shell gets when it is opened in this slot's job. It lies below the slot's, or beside it. */
    String shellPath(String slotPath);

    /** The sub-cgroup in which the batch system itself puts the slot's job, or null if it uses none. */
    @Nullable
    String leafName(String slotPath);

    /** Whether slot cgroups may come to be in this cgroup or below it, going by its path. */
    boolean mayLeadToSlots(String path);

    /** Null unless this is the name of a job's container. */
    @Nullable
    JobContainer container(String name);

    /** Whether the cgroup may belong to the job, judging by names alone. */
    default boolean isOf(SlotCgroup cgroup, Job job) {
        JobContainer container = cgroup.container();
        if (container == null) return belongsTo(cgroup.path(), job.slotName());
        return container.jobId().equals(job.id())
                && (container.slot().isEmpty() || container.slot().equals(shorten(job.slotName())));
    }

    /** Whether a cgroup is a container's or a user's systemd manager's. Cgroups inside are never slots, whatever their names. */
    static boolean isForeign(String name) {
        return name.startsWith("user@")
                || name.startsWith("docker")
                || name.startsWith("libpod")
                || name.startsWith("kubepods")
                || name.startsWith("lxc")
                || name.equals("machine.slice");
    }
}
