package org.slotwarden.core.sample;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One function on a kernel stack.
 *
 * @param module null for code that is built in, and where the source does not give modules
 */
public record StackFrame(String function, @Nullable String module) {
    /** One address, or on POWER two. s390 puts a frame in parentheses. */
    private static final String ADDRESSES = "\\s*\\(?(?:\\[<?\\w{1,16}>?\\]\\s+){0,2}";

    private static final String FUNCTION = "(?<function>[A-Za-z_][\\w.$]{0,255})";
    private static final String OFFSET = "\\+0x\\p{XDigit}+/0x\\p{XDigit}+";
    /** Newer kernels may add a build id. */
    private static final String MODULE = "(?: \\[(?<module>[\\w-]{1,64})(?: \\p{XDigit}+)?\\])?";

    private static final List<Pattern> FORMS = List.of(
            // "[<0>] nfs_wait_bit_killable+0x1e/0x90 [nfs]", perhaps with its place in the source.
            Pattern.compile(ADDRESSES + "\\.?" + FUNCTION + OFFSET + "(?: \\S+:\\d+)?" + MODULE
                    + "(?: \\(\\w{1,4}\\))? ?\\)?\\s*"),
            // EL5: "[<ffffffff8006>] :nfs:nfs_wait_bit+0x9/0xd".
            Pattern.compile(ADDRESSES + ":(?<module>\\w{1,64}):" + FUNCTION + OFFSET + "\\s*"),
            // 32-bit ARM: "[<8079ef70>] (__schedule) from [<8079f5d8>] (schedule+0x50/0xa8)".
            Pattern.compile(
                    ADDRESSES + "\\(?" + FUNCTION + "(?:" + OFFSET + ")?" + MODULE + "\\)? from .*" + OFFSET + ".*"));

    /** Null for a line that is not a frame, and for a frame that the kernel marks as unreliable. */
    public static @Nullable StackFrame parse(String line) {
        for (Pattern form : FORMS) {
            Matcher match = form.matcher(line);
            if (match.matches()) return new StackFrame(match.group("function"), match.group("module"));
        }
        return null;
    }

    /** Like {@link #parse}, but also accepts a frame marked with "?" or "(unreliable)". */
    public static @Nullable StackFrame parseUnsure(String line) {
        return parse(line.replace("? ", "").replace(" (unreliable)", ""));
    }

    /** The function's name without a compiler suffix, such as the ".isra.0" of "do_get_write_access.isra.0". */
    public String plainFunction() {
        int dot = function.indexOf('.');
        return dot < 0 ? function : function.substring(0, dot);
    }
}
