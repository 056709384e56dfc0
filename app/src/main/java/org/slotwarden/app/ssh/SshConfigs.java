package org.slotwarden.app.ssh;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gets each host's configuration from "ssh -G", since no library supports Include and Match. Without ssh, only the command-line
 * options and defaults apply.
 */
final class SshConfigs {
    /** Valid user names. The name reaches a shell through ProxyCommand and Match exec, and older ssh does not validate it. */
    private static final Pattern USER = Pattern.compile("([\\p{L}\\d_][\\p{L}\\d_.@+=\\\\-]*(?<!\\\\))?");

    /** Tokens left to ssh: another user's home, the local host name and user id, and %C and %j, which vary by ssh release. */
    private static final Pattern ONLY_SSH_EXPANDS = Pattern.compile("^~[^/]|%[CijlL]");

    private final Path home;
    private final Map<String, String> environment;
    private final Semaphore running = new Semaphore(4, true);
    private final Map<Target, HostConfig> known = new ConcurrentHashMap<>();

    SshConfigs(Path home, Map<String, String> environment) {
        this.home = home;
        this.environment = environment;
    }

    static @Nullable String program(String name, Map<String, String> environment) {
        return Stream.of(environment
                        .getOrDefault("PATH", requireNonNullElse(System.getenv("PATH"), ""))
                        .split(File.pathSeparator, -1))
                .filter(directory -> !directory.isEmpty())
                .flatMap(directory -> Stream.of(Path.of(directory, name), Path.of(directory, name + ".exe")))
                .filter(Files::isExecutable)
                .map(Path::toString)
                .findFirst()
                .orElse(null);
    }

    HostConfig of(Target target) throws IOException {
        HostConfig config = known.get(target);
        if (config != null) return config;
        if (!USER.matcher(target.user()).matches())
            throw new RefusedException("\"" + target.user() + "\" is not a user's name");
        List<String> arguments = arguments(target);
        String ssh = program("ssh", environment);
        Map<String, List<String>> values = ssh == null ? defaultValues(target) : ask(ssh, arguments);
        if (ssh != null) expandPaths(ssh, target, values);
        config = new HostConfig(target, arguments, overridden(target, values), home, environment);
        known.put(target, config);
        return config;
    }

    void forget() {
        known.clear();
    }

    /** ssh takes the home directory from the password file. If HOME differs, follow HOME, as the console's own files do. */
    private boolean homeDiffers() {
        return !home.equals(Path.of(System.getProperty("user.home")));
    }

    private List<String> arguments(Target target) {
        List<String> arguments = new ArrayList<>();
        Path own = home.resolve(".ssh/config");
        String file = target.way().configFile();
        if (file != null || homeDiffers())
            arguments.addAll(List.of("-F", requireNonNullElse(file, Files.exists(own) ? own.toString() : "none")));
        if (!target.user().isEmpty()) arguments.addAll(List.of("-l", target.user()));
        if (target.port() != 0) arguments.addAll(List.of("-p", Integer.toString(target.port())));
        if (target.identityFile() != null) arguments.addAll(List.of("-i", target.identityFile()));
        arguments.addAll(List.of("--", target.host()));
        return List.copyOf(arguments);
    }

    private Map<String, List<String>> ask(String ssh, List<String> arguments) throws IOException {
        Output output;
        running.acquireUninterruptibly();
        try {
            output = Output.of(
                    new ProcessPipe(
                            Stream.concat(Stream.of(ssh, "-G", "-T"), arguments.stream())
                                    .toList(),
                            environment),
                    30);
        } finally {
            running.release();
        }
        if (!output.succeeded())
            throw new RefusedException(
                    "ssh cannot read its configuration: " + output.ending().firstLine(""));
        Map<String, List<String>> values = new HashMap<>();
        output.text()
                .lines()
                .map(line -> line.split(" ", 2))
                .filter(words -> words.length == 2)
                .forEach(words -> values.computeIfAbsent(words[0].intern(), keyword -> new ArrayList<>(1))
                        .add(words[1].intern()));
        if (homeDiffers())
            values.computeIfPresent(
                    "userknownhostsfile",
                    (keyword, lines) -> List.of(lines.get(0)
                            .replace(System.getProperty("user.home") + "/.ssh/known_hosts", "~/.ssh/known_hosts")));
        return values;
    }

    /** "ssh -G" leaves key and agent paths unexpanded but expands ControlPath by the same rules, so pass each as a ControlPath. */
    private void expandPaths(String ssh, Target target, Map<String, List<String>> values) throws IOException {
        for (String keyword : List.of("identityfile", "certificatefile", "identityagent")) {
            if (!values.containsKey(keyword)) continue;
            List<String> paths = new ArrayList<>();
            for (String path : values.get(keyword))
                paths.add(ONLY_SSH_EXPANDS.matcher(path).find() ? expanded(ssh, target, path) : path);
            values.put(keyword, paths);
        }
    }

    private String expanded(String ssh, Target target, String path) throws IOException {
        String ownHome = Matcher.quoteReplacement(home.toString().replace("%", "%%"));
        List<String> arguments = new ArrayList<>(List.of(
                "-S",
                Pattern.compile("%.|^~(?=/)")
                        .matcher(path)
                        .replaceAll(token -> token.group().matches("%d|~") ? ownHome : "$0")));
        String jump = target.way().jump();
        if (jump != null) arguments.addAll(List.of("-J", jump));
        arguments.addAll(arguments(target));
        try {
            return ask(ssh, arguments)
                    .getOrDefault("controlpath", List.of(path))
                    .get(0)
                    .replace("%", "%%");
        } catch (RefusedException unknownToken) {
            // The unexpanded path matches no file, but another key may work.
            return path;
        }
    }

    private static Map<String, List<String>> defaultValues(Target target) {
        return new HashMap<>(Map.of(
                "hostname", List.of(target.host().toLowerCase(Locale.ROOT)),
                "user", List.of(target.user().isEmpty() ? System.getProperty("user.name") : target.user()),
                "port", List.of(Integer.toString(target.port() == 0 ? Target.SSH_PORT : target.port())),
                "identityfile", List.of("~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa"),
                "userknownhostsfile", List.of("~/.ssh/known_hosts"),
                "globalknownhostsfile", List.of("/etc/ssh/ssh_known_hosts")));
    }

    private static Map<String, List<String>> overridden(Target target, Map<String, List<String>> values) {
        String jump = target.way().jump();
        if (jump != null) {
            values.put("proxyjump", List.of(jump));
            values.remove("proxycommand");
        }
        if (target.identityFile() != null)
            values.put(
                    "identityfile",
                    Stream.concat(
                                    Stream.of(target.identityFile().replace("%", "%%")),
                                    values.getOrDefault("identityfile", List.of()).stream())
                            .distinct()
                            .toList());
        return values;
    }
}
