package org.slotwarden.app.capacity;

import java.time.LocalDate;
import java.util.stream.LongStream;
import org.slotwarden.protocol.model.CapacityDay;

/** An inclusive range of UTC days, numbered from 1970. Nodes keep their totals by UTC day. */
public record Days(long first, long last) {
    public static Days of(long fromMillis, long toMillis) {
        return new Days(fromMillis / CapacityDay.MILLIS, toMillis / CapacityDay.MILLIS);
    }

    /** The last {@code count} days, ending today. */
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

    /** The range of the same length that ends just before this range. */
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
