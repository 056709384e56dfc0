package org.slotwarden.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** An earlier release, built once from this checkout's history and kept in the user's cache. */
public record Release(Path directory) {
    public static Release build(String commit) throws IOException {
        Release release = new Release(GuestImage.cache().resolve("release-" + commit));
        if (!Files.isDirectory(release.directory)) {
            Path draft = release.directory.resolveSibling("release-" + commit + ".new");
            Host.delete(draft);
            String archive =
                    Files.createDirectories(draft).resolve("source.tar").toString();
            Host.run("git", "-C", Host.checkout().toString(), "archive", "--output", archive, commit);
            Host.run("tar", "-xf", archive, "-C", draft.toString());
            Files.move(draft, release.directory);
        }
        Host.run(1800, List.of(release.fromSource().toString(), "run", "--version"));
        return release;
    }

    public Path fromSource() {
        return directory.resolve("installers/from-source");
    }

    public Path agentPackage() throws IOException {
        return Host.built(directory, "slotwarden-agent_.*\\.deb");
    }
}
