package org.slotwarden.app.view.common;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Times in the operator's zone. */
public final class Times {
    private static final DateTimeFormatter CLOCK = pattern("HH:mm:ss");
    private static final DateTimeFormatter MINUTE = pattern("HH:mm");
    private static final DateTimeFormatter DAY = pattern("MMM d HH:mm");
    private static final DateTimeFormatter FULL = pattern("yyyy-MM-dd HH:mm:ssxxx");

    private Times() {}

    private static DateTimeFormatter pattern(String pattern) {
        return DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH).withZone(ZoneId.systemDefault());
    }

    /** The time to the second for today; the date and the time to the minute for any other day. */
    public static String brief(long millis, long nowMillis) {
        return (day(millis).equals(day(nowMillis)) ? CLOCK : DAY).format(Instant.ofEpochMilli(millis));
    }

    private static LocalDate day(long millis) {
        return LocalDate.ofInstant(Instant.ofEpochMilli(millis), ZoneId.systemDefault());
    }

    public static String ofDay(long millis, boolean seconds) {
        return (seconds ? CLOCK : MINUTE).format(Instant.ofEpochMilli(millis));
    }

    public static String full(long millis) {
        return FULL.format(Instant.ofEpochMilli(millis));
    }
}
