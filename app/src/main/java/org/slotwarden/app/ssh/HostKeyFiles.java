package org.slotwarden.app.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringTokenizer;
import java.util.function.Predicate;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import net.schmizz.sshj.common.KeyType;

/** OpenSSH's known_hosts files, each parsed once for as long as it is unchanged. */
final class HostKeyFiles {
    /**
     * @param marker "@revoked", "@cert-authority" or empty
     * @param key in base 64
     */
    record Entry(Path file, String marker, String type, String key) {}

    private record Line(Predicate<String> names, Entry entry) {}

    private record Parsed(long size, FileTime modified, List<Line> lines) {}

    private final Map<Path, Parsed> parsed = new HashMap<>();

    /** @param name as known_hosts has it: "host", or "[host]:port" */
    List<Entry> entries(List<Path> files, String name) throws IOException {
        List<Entry> entries = new ArrayList<>();
        for (Path file : files) for (Line line : lines(file)) if (line.names().test(name)) entries.add(line.entry());
        return entries;
    }

    private synchronized List<Line> lines(Path file) throws IOException {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) return List.of();
        BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
        Parsed known = parsed.get(file);
        if (known == null || known.size() != now.size() || !known.modified().equals(now.lastModifiedTime())) {
            known = new Parsed(
                    now.size(),
                    now.lastModifiedTime(),
                    new String(Files.readAllBytes(file), UTF_8)
                            .lines()
                            .flatMap(line -> parse(file, line).stream())
                            .toList());
            parsed.put(file, known);
        }
        return known.lines();
    }

    /** Empty for a line that cannot be parsed, which ssh skips too. */
    private static Optional<Line> parse(Path file, String line) {
        List<String> words = Collections.list(new StringTokenizer(line)).stream()
                .map(String::valueOf)
                .toList();
        int first = !words.isEmpty() && words.get(0).startsWith("@") ? 1 : 0;
        if (words.size() < first + 3 || words.get(0).startsWith("#")) return Optional.empty();
        try {
            return Optional.of(new Line(
                    names(words.get(first)),
                    new Entry(file, first == 0 ? "" : words.get(0), words.get(first + 1), words.get(first + 2))));
        } catch (IllegalArgumentException badHash) {
            return Optional.empty();
        }
    }

    private static Predicate<String> names(String field) {
        String[] hashed = field.split("\\|", -1);
        if (field.startsWith("|1|") && hashed.length == 4) {
            byte[] salt = Base64.getDecoder().decode(hashed[2]);
            byte[] hash = Base64.getDecoder().decode(hashed[3]);
            return name -> Arrays.equals(hash(salt, name), hash);
        }
        List<String> patterns = List.of(field.toLowerCase(Locale.ROOT).split(",", -1));
        if (field.chars().noneMatch(letter -> "*?!".indexOf(letter) >= 0)) return patterns::contains;
        return name -> patterns.stream().anyMatch(pattern -> KeyType.CertUtils.matchPattern(name, pattern))
                && patterns.stream()
                        .noneMatch(pattern ->
                                pattern.startsWith("!") && KeyType.CertUtils.matchPattern(name, pattern.substring(1)));
    }

    private static byte[] hash(byte[] salt, String name) {
        try {
            Mac mac = Mac.getInstance("HmacSHA1");
            mac.init(new SecretKeySpec(salt, "HmacSHA1"));
            return mac.doFinal(name.getBytes(UTF_8));
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            return new byte[0];
        }
    }

    synchronized void add(Path file, String name, boolean hashed, String type, String key) throws IOException {
        byte[] salt = new byte[20];
        new SecureRandom().nextBytes(salt);
        Base64.Encoder base64 = Base64.getEncoder();
        String line =
                (hashed ? "|1|" + base64.encodeToString(salt) + "|" + base64.encodeToString(hash(salt, name)) : name)
                        + " " + type + " " + key + "\n";
        Path directory = requireNonNull(file.toAbsolutePath().getParent());
        if (!Files.isDirectory(directory)) Files.createDirectories(directory);
        byte[] old = Files.isRegularFile(file) ? Files.readAllBytes(file) : new byte[0];
        Files.writeString(
                file,
                old.length == 0 || old[old.length - 1] == '\n' ? line : "\n" + line,
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }
}
