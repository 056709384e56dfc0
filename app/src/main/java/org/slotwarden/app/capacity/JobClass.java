package org.slotwarden.app.capacity;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.filter.Field;
import org.slotwarden.app.filter.Subject;
import org.slotwarden.app.filter.Subjects;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.fleet.Runs;
import org.slotwarden.core.sizing.JobNames;
import org.slotwarden.protocol.text.Printable;

/** Jobs that have one owner, accounting group and name. Null is unknown. */
public record JobClass(
        @Nullable String owner,
        @Nullable String group,
        @Nullable String name) {
    /** Where the classes go when there are too many. An agent before 0.2.0 put its smallest here. */
    public static final JobClass REST = new JobClass(null, null, null);

    public static JobClass of(@Nullable String owner, @Nullable String startdGroup, @Nullable String name) {
        return new JobClass(owner, Runs.accountingGroup(owner, startdGroup), name);
    }

    /** Advice is for an owner's jobs of one step, in whatever group and with whatever number. */
    JobClass step() {
        return new JobClass(owner, null, JobNames.pattern(name));
    }

    /** Such as "fit (alice)". */
    public String title() {
        return equals(REST)
                ? "other jobs"
                : Printable.of(requireNonNullElse(name, "other jobs") + " ("
                        + (owner == null ? "?" : Runs.shortOwner(owner)) + ")");
    }

    /** As a filter sees its ended jobs on a node. They have no job id, slot or present use. */
    public Subject on(NodeState node) {
        Subject ofNode = new Subjects.OfNode(node);
        return new Subject() {
            @Override
            public @Nullable List<String> names(Field field) {
                return switch (field) {
                    case OWNER -> owner == null ? null : List.of(owner, Runs.shortOwner(owner));
                    case ACCT -> group == null ? List.of() : List.of(group, group.replaceFirst("\\..*", ""));
                    default -> ofNode.names(field);
                };
            }

            @Override
            public List<String> texts() {
                return Stream.of(node.name(), node.group(), owner, group, name)
                        .filter(Objects::nonNull)
                        .toList();
            }
        };
    }
}
