package org.slotwarden.app.capacity;

import java.time.LocalDate;
import java.util.stream.LongStream;
import org.slotwarden.protocol.model.CapacityDay;

/** Whole days in UTC, as nodes keep their totals. They are counted from 1970, and both ends belong. */
public record Days(long first, long last) {
    public static Days of(long fromMillis, long toMillis) {
        return new Days(fromMillis / CapacityDay.MILLIS, toMillis / CapacityDay.MILLIS);
    }

    /** So many days, of which today is the last. */
    public static Days upTo(long nowMillis, int count) {
        long today = nowMillis / CapacityDay.MILLIS;
        return new Days(today - count + 1, today);
    }

    public long fromMillis() {
        return first * CapacityDay.MILLIS;
    }

    public LongStream each() {
        return LongStream.rangeClosed(first, last);
    }

    public int count() {
        return (int) (last - first + 1);
    }

    /** As many days, just before these. */
    public Days before() {
        return new Days(first - count(), first - 1);
    }

    public boolean has(long day) {
        return day >= first && day <= last;
    }

    public static String date(long day) {
        return LocalDate.ofEpochDay(day).toString();
    }
}
