package org.slotwarden.protocol.text;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a size as people type it. As in HTCondor, units are powers of 1,024 and a bare number is MiB. */
public final class SizeInput {
    private static final Pattern SIZE = Pattern.compile(
            "((?:[1-9]\\d{0,2}(?:,\\d{3}){1,3}|\\d{1,15})(?:\\.\\d{1,6})?)\\h*(?:([kmgt])(?:i?b)?|(b))?",
            Pattern.CASE_INSENSITIVE);
    private static final double MAX_BYTES = 0x1p50;

    private SizeInput() {}

    /** The size in bytes, or null if the text is not a size. */
    public static @Nullable Long parse(String text) {
        Matcher match = SIZE.matcher(text.strip());
        if (!match.matches()) return null;
        String unit = match.group(3) != null
                ? "b"
                : requireNonNullElse(match.group(2), "m").toLowerCase(Locale.ROOT);
        // Reject "1,500 G" as ambiguous: in many locales the comma is the decimal separator.
        if (match.group(1).contains(",") && "gt".contains(unit)) return null;
        double bytes = Double.parseDouble(match.group(1).replace(",", "")) * (1L << (10 * "bkmgt".indexOf(unit)));
        return bytes > MAX_BYTES ? null : Math.round(bytes);
    }

    /** The form that {@link #parse} reads back exactly. */
    public static String format(long bytes) {
        if (bytes % MIB != 0) return bytes + " B";
        return bytes > 0 && bytes % GIB == 0 ? bytes / GIB + " GiB" : bytes / MIB + " MiB";
    }
}
