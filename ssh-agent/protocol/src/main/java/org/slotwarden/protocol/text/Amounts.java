package org.slotwarden.protocol.text;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Locale;

/** Capacity figures as people read them. */
public final class Amounts {
    private Amounts() {}

    public static double gibHours(double mibSeconds) {
        return mibSeconds / 1024 / 3600;
    }

    public static String memoryTime(double mibSeconds) {
        return number(gibHours(mibSeconds)) + " GiB-hours";
    }

    /** Shows one decimal for a fractional value below 10. */
    public static String number(double value) {
        return String.format(Locale.ROOT, Math.abs(value) < 10 && value != Math.rint(value) ? "%.1f" : "%,.0f", value);
    }

    public static String percent(double share) {
        return Math.round(100 * share) + "%";
    }

    public static String mib(long mib) {
        return Sizes.mib(mib * MIB);
    }

    public static String count(long number, String noun) {
        // Most counts need no comma, and formatting is slow for a tree of thousands of rows.
        return (number < 1000 ? number : Sizes.count(number)) + " " + noun + (number == 1 ? "" : "s");
    }
}
