package org.slotwarden.daemon.condor;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.slotwarden.core.condor.DropIn;

/** Builds a copy of HTCondor's configuration with trial lines in place of our files. No daemon ever reads the copy. */
final class TrialConfig {
    private TrialConfig() {}

    /**
     * The text of a global configuration file that includes the real files in order.
     *
     * @param sources as {@code condor_config_val -config} lists them, the global file first
     * @param directories LOCAL_CONFIG_DIR
     */
    static String of(List<String> sources, List<Path> directories, String trial) {
        List<String> lines = new ArrayList<>();
        for (String source : sources)
            lines.add(source.endsWith("|") ? "include : " + source : "include ifexist : " + source);
        lines.add(place(sources, directories), trial);
        lines.add(0, "CONFIG_ROOT = " + Path.of(sources.get(0)).getParent());
        lines.add("LOCAL_CONFIG_DIR =\nLOCAL_CONFIG_FILE =\n");
        return String.join("\n", lines);
    }

    /** Where the trial lines go: after the last file that includes ours, or else where our drop-in would be read. */
    private static int place(List<String> sources, List<Path> directories) {
        int place = 1;
        for (int i = 1; i < sources.size(); i++) {
            Path file = Path.of(sources.get(i));
            int directory = directories.indexOf(file.getParent());
            boolean earlier = directory >= 0
                    && (directory < directories.size() - 1
                            || file.getFileName().toString().compareTo(DropIn.NAME) <= 0);
            if (earlier || includesOurs(file)) place = i + 1;
        }
        return place;
    }

    private static boolean includesOurs(Path file) {
        try (Stream<String> lines = Files.lines(file, StandardCharsets.ISO_8859_1)) {
            return lines.anyMatch(line -> line.strip().startsWith("include") && line.contains("/" + DropIn.HOLDS_FILE));
        } catch (IOException absent) {
            return false;
        }
    }
}
