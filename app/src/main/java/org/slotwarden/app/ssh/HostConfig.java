package org.slotwarden.app.ssh;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What ssh's configuration says of one host.
 *
 * @param arguments the ssh arguments that yield this configuration, ending with the host
 * @param values by keyword in lower case, as {@code ssh -G} prints them
 */
record HostConfig(
        Target target,
        List<String> arguments,
        Map<String, List<String>> values,
        Path home,
        Map<String, String> environment) {
    private static final Pattern TOKEN = Pattern.compile("%(.)|\\$\\{(\\w+)}");

    /** Matches a ProxyCommand that runs "ssh -W", the older equivalent of ProxyJump. */
    private static final Pattern FORWARDING = Pattern.compile(
            "(?:exec )?ssh(?: -q)?(?: -W '?\\[?%h]?:%p'?(?: -q)? ([\\w@.][\\w@.-]*)| ([\\w@.][\\w@.-]*)(?: -q)? -W '?\\[?%h]?:%p'?)");

    @Nullable
    String get(String keyword) {
        List<String> all = values.getOrDefault(keyword, List.of());
        return all.isEmpty() || all.get(0).equals("none") ? null : all.get(0);
    }

    boolean on(String keyword, boolean standard) {
        String value = get(keyword);
        return value == null ? standard : !value.equals("no") && !value.equals("false");
    }

    String hostName() {
        return requireNonNull(get("hostname"));
    }

    String user() {
        return requireNonNull(get("user"));
    }

    int port() {
        return Integer.parseInt(requireNonNull(get("port")));
    }

    String login() {
        return user() + "@" + target.name();
    }

    /** Identifies an account on a host, whichever alias names the host. */
    String key() {
        return user() + "@" + hostName() + ":" + port() + " "
                + requireNonNullElse(get("proxyjump"), requireNonNullElse(get("proxycommand"), ""));
    }

    /** The last bastion before this host, set up to be reached through any earlier bastions. Null if there is none. */
    @Nullable
    Target via() {
        Matcher old = FORWARDING.matcher(requireNonNullElse(get("proxycommand"), ""));
        String chain = old.matches() ? requireNonNullElse(old.group(1), old.group(2)) : get("proxyjump");
        if (chain == null) return null;
        int comma = chain.lastIndexOf(',');
        // As with ssh, -l, -p and -i are for the destination alone.
        return Target.parse(
                expand(chain.substring(comma + 1)).replaceFirst("^ssh://", ""),
                new Target(
                        "",
                        "",
                        "",
                        0,
                        null,
                        target.knownHostsFile(),
                        null,
                        new Target.Access(
                                comma < 0 ? null : chain.substring(0, comma),
                                target.way().configFile(),
                                false,
                                false)));
    }

    /** Expands tokens, except in known_hosts paths: a version of ssh that supports tokens there has already expanded them. */
    List<Path> files(String keyword) {
        boolean hosts = keyword.endsWith("knownhostsfile");
        return values.getOrDefault(keyword, List.of()).stream()
                .flatMap(line -> hosts ? Stream.of(line.split(" (?=[/~])", -1)) : Stream.of(line))
                .filter(name -> !name.equals("none"))
                .map(name -> hosts ? name.replace("%", "%%") : name)
                .map(name -> Path.of(expand(name.startsWith("~/") ? "%d" + name.substring(1) : name)))
                .toList();
    }

    /** Expands the common tokens. {@link SshConfigs} has already had ssh expand paths that contain other tokens. */
    String expand(String text) {
        return TOKEN.matcher(text)
                .replaceAll(token -> Matcher.quoteReplacement(
                        token.group(2) != null
                                ? environment.getOrDefault(token.group(2), token.group())
                                : switch (token.group(1)) {
                                    case "%" -> "%";
                                    case "d" -> home.toString();
                                    case "h" -> hostName();
                                    case "k" -> requireNonNullElse(get("hostkeyalias"), target.host());
                                    case "n" -> target.host();
                                    case "p" -> Integer.toString(port());
                                    case "r" -> user();
                                    case "u" -> System.getProperty("user.name");
                                    default -> token.group();
                                }));
    }

    /** Whether hosts are to be reached or verified in a way that only ssh itself knows. */
    boolean onlySshCanConnect() {
        return on("proxyusefdpass", false)
                || on("verifyhostkeydns", false)
                || on("gssapikeyexchange", false)
                || Stream.of("knownhostscommand", "revokedhostkeys", "bindaddress", "bindinterface")
                        .anyMatch(keyword -> get(keyword) != null);
    }
}
