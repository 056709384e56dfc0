package org.slotwarden.app.connect;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.text.BadInputException;

/**
 * A node, and how to log in to it.
 *
 * @param name what the console calls it
 * @param identityFile a private key to try first
 * @param knownHostsFile to use instead of the user's and the system's
 * @param group the operator's choice, if there is one
 */
public record Target(
        String name,
        String user,
        String host,
        int port,
        @Nullable String identityFile,
        @Nullable String knownHostsFile,
        @Nullable String group) {
    public static final int SSH_PORT = 22;

    private static final Pattern FORM =
            Pattern.compile("(?:([^\\s:/]+)@)?(?:([a-zA-Z0-9_][\\w.-]{0,252})|\\[([\\p{XDigit}:.]+)])(?::(\\d{1,5}))?");

    /** Reads "[user@]host[:port]". What it leaves out comes from {@code defaults}. */
    public static Target parse(String text, Target defaults) {
        Matcher match = FORM.matcher(text.strip());
        if (!match.matches())
            throw new BadInputException("\"" + text + "\" is not a host; expected [user@]host[:port]");
        String host =
                requireNonNullElse(match.group(2), "[" + match.group(3) + "]").toLowerCase(Locale.ROOT);
        int port = match.group(4) == null ? defaults.port : Integer.parseInt(match.group(4));
        if (port < 1 || port > 65_535)
            throw new BadInputException("\"" + text + "\": port " + port + " is not from 1 to 65535");
        return new Target(
                port == SSH_PORT ? host : host + ":" + port,
                requireNonNullElse(match.group(1), defaults.user),
                host.replaceAll("[\\[\\]]", ""),
                port,
                defaults.identityFile,
                defaults.knownHostsFile,
                null);
    }

    /** No node, but the settings that {@link #parse} fills in from. */
    public static Target defaults(String user, int port, @Nullable Path identityFile, @Nullable Path knownHostsFile) {
        return new Target("", user, "", port, absolute(identityFile), absolute(knownHostsFile), null);
    }

    public Target inGroup(@Nullable String chosen) {
        return new Target(name, user, host, port, identityFile, knownHostsFile, chosen);
    }

    /** Without a chosen group, "wn017.example.org" is in "wn", and "rack3-07" in "rack3". */
    public String groupOrStem() {
        String stem = host.replaceFirst("\\..*", "").replaceFirst("[-_]?\\d+$", "");
        return group != null ? group : stem.isEmpty() || host.contains(":") ? "nodes" : stem;
    }

    private static @Nullable String absolute(@Nullable Path path) {
        return path == null ? null : path.toAbsolutePath().toString();
    }
}
