package org.slotwarden.app.ssh;

import static java.util.Objects.requireNonNullElse;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.text.BadInputException;

/**
 * A host, with the login settings that the operator gave. Other settings come from ssh's configuration.
 *
 * @param name the host's name in the console
 * @param user empty if not given
 * @param port 0 if not given
 * @param identityFile a private key to try first
 * @param knownHostsFile replaces the user's and the system's known_hosts files
 * @param group the operator's choice, if there is one
 */
@RecordBuilder
public record Target(
        String name,
        String user,
        String host,
        int port,
        @Nullable String identityFile,
        @Nullable String knownHostsFile,
        @Nullable String group,
        @Nullable Access access)
        implements TargetBuilder.With {
    public static final int SSH_PORT = 22;
    private static final Pattern FORM =
            Pattern.compile("(?:([^\\s:/]+)@)?(?:([a-zA-Z0-9_][\\w.-]{0,252})|\\[([\\p{XDigit}:.]+)])(?::(\\d{1,5}))?");

    /**
     * @param jump as ssh's -J
     * @param configFile as ssh's -F
     * @param sudo whether to reach the agent as root
     * @param noUpload whether to skip uploading a temporary agent to a node that has none installed
     */
    public record Access(@Nullable String jump, @Nullable String configFile, boolean sudo, boolean noUpload) {
        public static final Access PLAIN = new Access(null, null, false, false);
    }

    public Target(
            String name,
            String user,
            String host,
            int port,
            @Nullable String identityFile,
            @Nullable String knownHostsFile,
            @Nullable String group) {
        this(name, user, host, port, identityFile, knownHostsFile, group, null);
    }

    /** Parses "[user@]host[:port]", with omitted parts from {@code defaults}. Keeps the host's case, as ssh's Host lines need. */
    public static Target parse(String text, Target defaults) {
        Matcher match = FORM.matcher(text.strip());
        if (!match.matches())
            throw new BadInputException("\"" + text + "\" is not a host; expected [user@]host[:port]");
        String host = requireNonNullElse(match.group(2), match.group(3));
        int port = match.group(4) == null ? defaults.port : Integer.parseInt(match.group(4));
        if (port < (match.group(4) == null ? 0 : 1) || port > 65_535)
            throw new BadInputException("\"" + text + "\": port " + port + " is not from 1 to 65535");
        return defaults.at(host, host, match.group(1), port, null);
    }

    /** A Target with no host, which supplies the defaults for {@link #parse}. */
    public static Target defaults(String user, int port, @Nullable Path identityFile, @Nullable Path knownHostsFile) {
        return new Target("", user, "", port, absolute(identityFile), absolute(knownHostsFile), null);
    }

    /** A Target for another host, with this Target's settings. A null user or port is inherited too. */
    public Target at(
            String label,
            String address,
            @Nullable String otherUser,
            @Nullable Integer otherPort,
            @Nullable String inGroup) {
        int onPort = requireNonNullElse(otherPort, port);
        return new Target(
                name(label, onPort),
                requireNonNullElse(otherUser, user),
                address,
                onPort,
                identityFile,
                knownHostsFile,
                inGroup,
                access);
    }

    /** The host in lower case, with the port unless that is the default. */
    public static String name(String host, int port) {
        return (host.contains(":") ? "[" + host + "]" : host).toLowerCase(Locale.ROOT)
                + (port == SSH_PORT || port == 0 ? "" : ":" + port);
    }

    public Target with(Access way) {
        return withAccess(way.equals(Access.PLAIN) ? null : way);
    }

    public Access way() {
        return requireNonNullElse(access, Access.PLAIN);
    }

    /** Without a chosen group, "wn017.example.org" is in "wn", and "rack3-07" in "rack3". */
    public String groupOrStem() {
        if (group != null) return group;
        int dot = host.indexOf('.');
        int end = dot < 0 ? host.length() : dot;
        int stem = end;
        while (stem > 0 && Character.isDigit(host.charAt(stem - 1))) stem--;
        if (stem > 0 && stem < end && "-_".indexOf(host.charAt(stem - 1)) >= 0) stem--;
        return stem == 0 || host.contains(":")
                ? "nodes"
                : host.substring(0, stem).toLowerCase(Locale.ROOT);
    }

    public static @Nullable String absolute(@Nullable Path path) {
        return path == null ? null : path.toAbsolutePath().toString();
    }
}
