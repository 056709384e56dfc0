package org.slotwarden.app.view.common;

import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.text.Sizes;

/**
 * What a memory bar shows, in bytes.
 *
 * @param scale the bar's full width
 * @param limit where the limit mark is drawn; 0 for none
 */
public record Bar(
        long privateBytes,
        long sharedBytes,
        long swapBytes,
        long serviceBytes,
        long cacheBytes,
        long limit,
        long scale) {
    /** Scaled so that the limit mark is at the same place in every slot's bar, which makes a column easy to scan. */
    public static Bar ofRun(long privateBytes, long sharedBytes, long swapBytes, long cacheBytes, long limit) {
        return new Bar(
                privateBytes,
                sharedBytes,
                swapBytes,
                0,
                cacheBytes,
                limit,
                Math.max(1, limit > 0 ? limit * 4 / 3 : privateBytes + sharedBytes + swapBytes + cacheBytes));
    }

    public Bar plus(Bar other) {
        return new Bar(
                privateBytes + other.privateBytes,
                sharedBytes + other.sharedBytes,
                swapBytes + other.swapBytes,
                serviceBytes + other.serviceBytes,
                cacheBytes + other.cacheBytes,
                limit + other.limit,
                scale + other.scale);
    }

    /** Everything but cache, as a percentage of the given whole; null if the whole is unknown or unlimited. */
    public @Nullable Long percentOf(@Nullable Long wholeBytes) {
        if (wholeBytes == null || wholeBytes <= 0 || wholeBytes == Long.MAX_VALUE) return null;
        return Math.round(100.0 * (privateBytes + sharedBytes + swapBytes + serviceBytes) / wholeBytes);
    }

    public String describe() {
        return "private " + Sizes.brief(privateBytes) + ", shared " + Sizes.brief(sharedBytes)
                + (swapBytes > 0 ? ", swap " + Sizes.brief(swapBytes) : "")
                + (serviceBytes > 0 ? ", outside jobs " + Sizes.brief(serviceBytes) : "") + ", cache "
                + Sizes.brief(cacheBytes) + (limit > 0 ? ", limit " + Sizes.brief(limit) : "");
    }
}
