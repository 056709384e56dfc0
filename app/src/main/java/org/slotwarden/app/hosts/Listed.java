package org.slotwarden.app.hosts;

import static java.util.Objects.requireNonNullElse;

import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.protocol.text.BadInputException;

/**
 * One host from a list. Settings that the list does not give are null.
 *
 * @param name in lower case
 * @param address where to connect, if different from the name
 */
public record Listed(
        String name,
        @Nullable String address,
        @Nullable String user,
        @Nullable Integer port,
        @Nullable String group) {
    private static final Pattern FORM =
            Pattern.compile("(?:([^\\s:/]+)@)?(?:\\[([\\p{XDigit}:.]+)]|([^:@]+))(?::(\\d{1,5}))?");
    private static final Pattern LABEL = Pattern.compile("[a-z0-9_](?:[a-z0-9_-]{0,61}[a-z0-9_])?");
    private static final Pattern NUMERIC = Pattern.compile("[\\d.]+");
    private static final String BYTE = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
    private static final Pattern IPV4 = Pattern.compile(BYTE + "(?:\\." + BYTE + "){3}");
    private static final Pattern IPV6 =
            Pattern.compile("(?=.*::|(?:.*:){7})(?:\\p{XDigit}{0,4}:){2,7}[\\p{XDigit}.]{0,15}");
    private static final int MAX_CHARS = 253;

    /** Reads "[user@]host[:port]". */
    static Listed parse(String text, @Nullable String group) {
        Matcher match = FORM.matcher(text);
        if (!match.matches()) return new Listed(hostName(text), null, null, null, group);
        return new Listed(
                hostName(requireNonNullElse(match.group(2), match.group(3))),
                null,
                match.group(1),
                match.group(4) == null ? null : port(match.group(4)),
                group);
    }

    /** Null for "all" and "ungrouped", the catch-all groups of inventories. */
    static @Nullable String groupOrNone(String group) {
        return group.equals("all") || group.equals("ungrouped") ? null : group;
    }

    /** @param login has any of the keys "host", "user" and "port"; the host's own user and port take precedence */
    Listed with(Map<String, String> login) {
        String at = login.get("host");
        String number = login.get("port");
        return new Listed(
                name,
                at == null ? null : hostName(at),
                Lines.either(user, login.get("user")),
                port == null && number != null ? (Integer) port(number) : port,
                group);
    }

    public static String hostName(String text) {
        String name =
                text.substring(0, text.length() - (text.endsWith(".") ? 1 : 0)).toLowerCase(Locale.ROOT);
        boolean valid = name.length() <= MAX_CHARS
                && (NUMERIC.matcher(name).matches()
                        ? IPV4.matcher(name).matches()
                        : IPV6.matcher(name).matches()
                                || Stream.of(name.split("\\.", -1)).allMatch(LABEL.asMatchPredicate()));
        if (!valid) throw new BadInputException(Lines.quoted(text) + " is not a host name");
        return name;
    }

    static int port(String text) {
        int port = text.matches("\\d{1,5}") ? Integer.parseInt(text) : 0;
        if (port < 1 || port > 65_535)
            throw new BadInputException("port " + Lines.quoted(text) + " is not from 1 to 65535");
        return port;
    }

    /** The name, with the port unless that is the default. */
    public String label() {
        return Target.name(name, requireNonNullElse(port, Target.SSH_PORT));
    }

    public Target target(Target defaults) {
        return defaults.at(name, requireNonNullElse(address, name), user, port, group);
    }
}
