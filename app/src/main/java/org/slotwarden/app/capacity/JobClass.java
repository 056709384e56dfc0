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
    /** The catch-all class, used when there are too many classes. Agents before 0.2.0 put their smallest classes here. */
    public static final JobClass REST = new JobClass(null, null, null);

    public static JobClass of(@Nullable String owner, @Nullable String startdGroup, @Nullable String name) {
        return new JobClass(owner, Runs.accountingGroup(owner, startdGroup), name);
    }

    /** The workflow step, which advice is keyed by: this class without the group, and with job numbers masked in the name. */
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

    /** This class's ended jobs on a node, as a filter subject. The subject has no job id, slot or current use. */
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
