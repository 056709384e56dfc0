package org.slotwarden.core.explain;

import java.time.Month;

/**
 * The date of a log line. Many logs give no year.
 *
 * @param month 1 to 12; any other value if the month is missing or its name is not English
 */
record LogDay(int month, int dayOfMonth) {
    /** Exact within a month and across the end of one. Dates that are further apart get a rough figure. */
    int daysAfter(LogDay other) {
        if (startsMonthAfter(other)) return 1;
        if (other.startsMonthAfter(this)) return -1;
        return (hasMonth() && other.hasMonth() ? (month - other.month) * 31 : 0) + dayOfMonth - other.dayOfMonth;
    }

    private boolean startsMonthAfter(LogDay before) {
        return dayOfMonth == 1
                && before.dayOfMonth
                        >= (before.hasMonth() ? Month.of(before.month).minLength() : 31)
                && (!hasMonth() || !before.hasMonth() || month == before.month % 12 + 1);
    }

    private boolean hasMonth() {
        return month >= 1 && month <= 12;
    }
}
