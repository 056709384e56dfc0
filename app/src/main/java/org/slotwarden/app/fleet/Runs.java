package org.slotwarden.app.fleet;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.model.Usage;

/** Values derived from a run's entry in the roster. Null is unknown. */
public final class Runs {
    private Runs() {}

    public static @Nullable Long bytes(@Nullable Long mib) {
        return mib == null ? null : mib * MIB;
    }

    public static @Nullable Long usedBytes(Usage usage) {
        return usage.privateMiB() == null || usage.sharedMiB() == null
                ? null
                : (usage.privateMiB() + usage.sharedMiB()) * MIB;
    }

    /** Used memory plus swap, which is what a limit applies to. Unknown swap counts as zero. */
    public static @Nullable Long withSwapBytes(Usage usage) {
        Long used = usedBytes(usage);
        return used == null ? null : used + requireNonNullElse(usage.swapMiB(), 0L) * MIB;
    }

    public static @Nullable Long limitBytes(RunSummary run) {
        return run.limitBytes() != null ? run.limitBytes() : run.provisionedBytes();
    }

    public static @Nullable String schedd(@Nullable String globalJobId) {
        return before('#', globalJobId);
    }

    /** "alice" for "alice@example.org". */
    public static String shortOwner(@Nullable String owner) {
        return requireNonNullElse(before('@', owner), "");
    }

    private static @Nullable String before(char mark, @Nullable String text) {
        return text == null || text.indexOf(mark) < 0 ? text : text.substring(0, text.indexOf(mark));
    }

    /** The startd gives "group_physics.alice@example.org" for alice's job in group_physics. */
    public static @Nullable String accountingGroup(RunSummary run) {
        return accountingGroup(run.owner(), run.accountingGroup());
    }

    public static @Nullable String accountingGroup(@Nullable String owner, @Nullable String fromStartd) {
        String name = before('@', fromStartd);
        String user = "." + shortOwner(owner);
        return name != null && name.endsWith(user) ? name.substring(0, name.length() - user.length()) : name;
    }

    /** The id within a GlobalJobId, or the id itself. */
    public static String jobId(String job) {
        return job.replaceFirst(".*#(.*)#.*", "$1");
    }
}
