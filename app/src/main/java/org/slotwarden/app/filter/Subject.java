package org.slotwarden.app.filter;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a filter is matched against: a run, a node or a finding. */
public interface Subject {
    /** Every value that matches the field. Null if this subject lacks the field; then no term on it matches, even if negated. */
    @Nullable
    List<String> names(Field field);

    /** The strings in which to search for free text. */
    List<String> texts();

    default @Nullable Long amount(Measure measure) {
        return null;
    }

    /** The amount that counts as 100%. */
    default @Nullable Long whole(Measure measure) {
        return null;
    }
}
