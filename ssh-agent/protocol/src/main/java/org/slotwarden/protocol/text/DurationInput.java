package org.slotwarden.protocol.text;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses a duration as people type it. The unit is required, except for "0". */
public final class DurationInput {
    private static final Pattern DURATION = Pattern.compile(
            "(\\d{1,6}(?:[.,]\\d{1,2})?)\\h*(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)",
            Pattern.CASE_INSENSITIVE);

    private DurationInput() {}

    /** @param name what the text is, for the error */
    public static int seconds(String name, String text, int mostDays) {
        if (text.strip().equals("0")) return 0;
        Matcher match = DURATION.matcher(text.strip());
        double seconds = !match.matches()
                ? -1
                : Double.parseDouble(match.group(1).replace(',', '.'))
                        * switch (Character.toLowerCase(match.group(2).charAt(0))) {
                            case 's' -> 1;
                            case 'm' -> 60;
                            case 'h' -> 3600;
                            default -> 86_400;
                        };
        if (seconds < 0 || seconds > mostDays * 86_400.0)
            throw new BadInputException(name + " is \"" + text + "\"; expected a time such as 90s, 10 min or 2h, up to "
                    + mostDays + (mostDays == 1 ? " day" : " days"));
        return (int) Math.round(seconds);
    }
}
