package org.slotwarden.app.filter;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a filter is tried on: a run, a node or a finding. */
public interface Subject {
    /** Every name that the field goes by. Null if this subject has no such field, which no term matches, negated or not. */
    @Nullable
    List<String> names(Field field);

    /** What free text is looked for in. */
    List<String> texts();

    default @Nullable Long amount(Measure measure) {
        return null;
    }

    /** What a percentage is of. */
    default @Nullable Long whole(Measure measure) {
        return null;
    }
}
