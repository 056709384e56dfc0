package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Limit;

/** Parses the kernel's numbers. A missing or malformed number is null, never zero. */
final class Numbers {
    /** v1 prints "no limit" as the largest whole number of pages, which depends on the page size. */
    private static final long V1_UNLIMITED_FROM = 1L << 62;

    private Numbers() {}

    static @Nullable Long single(@Nullable String text) {
        return text == null ? null : at(text, 0);
    }

    /** The number that starts at an offset, after blanks. */
    static @Nullable Long at(String text, int offset) {
        int from = offset;
        while (from < text.length() && (text.charAt(from) == ' ' || text.charAt(from) == '\t')) from++;
        long value = 0;
        int to = from;
        for (; to < text.length(); to++) {
            int digit = text.charAt(to) - '0';
            if (digit < 0 || digit > 9) break;
            if (value > (Long.MAX_VALUE - digit) / 10) return null;
            value = value * 10 + digit;
        }
        return to > from && (to == text.length() || text.charAt(to) <= ' ') ? value : null;
    }

    /** The values of some keys in "key value" lines, in the keys' order. One pass, since this is the hot path. */
    static @Nullable Long[] keyed(@Nullable String text, String... keys) {
        @Nullable Long[] values = new Long[keys.length];
        if (text == null) return values;
        int missing = keys.length;
        for (int line = 0; line < text.length() && missing > 0; ) {
            int end = line;
            while (end < text.length() && text.charAt(end) > ' ') end++;
            for (int i = 0; i < keys.length; i++) {
                if (keys[i].length() == end - line && values[i] == null && text.startsWith(keys[i], line)) {
                    values[i] = at(text, end);
                    missing--;
                    break;
                }
            }
            line = text.indexOf('\n', end) + 1;
            if (line == 0) break;
        }
        return values;
    }

    static @Nullable Long value(@Nullable String text, String key) {
        return keyed(text, key)[0];
    }

    static @Nullable Limit limit(@Nullable String text) {
        if (text != null && text.startsWith("max")) return Limit.UNLIMITED;
        if (text != null && text.startsWith("18446744073709551615")) return Limit.UNLIMITED;
        Long bytes = single(text);
        if (bytes == null) return null;
        return bytes >= V1_UNLIMITED_FROM ? Limit.UNLIMITED : new Limit(bytes);
    }

    /** "some avg10" of a pressure file. */
    static @Nullable Double pressure(@Nullable String text) {
        String prefix = "some avg10=";
        if (text == null || !text.startsWith(prefix)) return null;
        try {
            return Double.valueOf(text.substring(prefix.length(), text.indexOf(' ', prefix.length())));
        } catch (NumberFormatException | IndexOutOfBoundsException e) {
            return null;
        }
    }

    static @Nullable Long sum(@Nullable Long a, @Nullable Long b) {
        return a == null || b == null ? null : a + b;
    }

    /** Files are not read atomically, so a difference is floored at zero. */
    static @Nullable Long less(@Nullable Long a, @Nullable Long b) {
        return a == null || b == null ? null : Math.max(0, a - b);
    }

    static @Nullable Long kib(@Nullable Long kib) {
        return kib == null ? null : kib * 1024;
    }

    /** Pages given back with MADV_FREE still count as anonymous, but sit on the file lists. */
    static long lazilyFreed(@Nullable Long cache, @Nullable Long fileLists) {
        return requireNonNullElse(less(fileLists, cache), 0L);
    }

    /**
     * Estimates locked file pages in two ways: as the cache missing from the file lists, and as "unevictable" less the anonymous
     * pages missing from the anonymous lists. Pages on their way to a list raise the first and lower the second, so take the
     * minimum.
     */
    static long lockedFile(
            @Nullable Long cache,
            @Nullable Long fileLists,
            @Nullable Long anonymous,
            @Nullable Long anonymousLists,
            @Nullable Long unevictable) {
        if (unevictable == null || unevictable == 0) return 0;
        return Math.min(
                requireNonNullElse(less(cache, fileLists), 0L),
                requireNonNullElse(less(unevictable, less(anonymous, anonymousLists)), 0L));
    }
}
