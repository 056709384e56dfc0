package org.slotwarden.core.enforce;

import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.PageCount;

/**
 * What a walk of a run's pages has shown. A cgroup's counters cannot tell whether pages that were handed back with MADV_FREE have
 * been written again, nor who locked a file's pages.
 *
 * @param askedMillis when the last walk was asked for; negative if none was
 * @param endedMillis when the last walk ended
 * @param tookMillis how long the last walk stalled the job
 * @param count null until a walk has succeeded, and after a walk has failed
 */
@RecordBuilder
record PageCheck(
        long askedMillis,
        boolean pending,
        long endedMillis,
        long tookMillis,
        @Nullable PageCount count) implements PageCheckBuilder.With {
    static final PageCheck NONE = new PageCheck(-1, false, 0, 0, null);

    PageCheck askedAt(long nowMillis) {
        return with().askedMillis(nowMillis).pending(true).build();
    }

    PageCheck withoutCount() {
        return withCount(null);
    }

    /** Walks take at most 5% of a job's time if the job may have gone over its limit since the last walk, and otherwise 0.5%. */
    boolean due(boolean urgent, long nowMillis) {
        long rest = urgent ? Math.max(250, 20 * tookMillis) : Math.max(5000, 200 * tookMillis);
        return !pending && (askedMillis < 0 || nowMillis - endedMillis >= rest);
    }
}
