package org.slotwarden.app.deploy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.slotwarden.app.ssh.Connection;
import org.slotwarden.app.ssh.Output;
import org.slotwarden.app.ssh.Pipe;

/** Runs an agent from the user's cache, on a node where none is installed. */
public final class TemporaryAgent {
    /** Nodes often share a home directory, so an upload that waited for a permit may find the archive already there. */
    private final Semaphore uploads = new Semaphore(4, true);

    private final Payloads payloads;

    public TemporaryAgent(Payloads payloads) {
        this.payloads = payloads;
    }

    public Payloads payloads() {
        return payloads;
    }

    /** Starts the agent, uploading it first if needed. Java is uploaded only by {@link #bringJava}. */
    public Pipe start(Connection node) throws IOException {
        Probe probe = Probe.of(node);
        Optional<Payloads.WithJava> whole = payloads.withJava(probe.processor());
        Path archive;
        if (probe.java()) {
            archive = payloads.archive().orElseThrow(() -> new NoAgentException("", false));
            if (!probe.cached().contains(payloads.id(archive))) upload(node, archive, step -> {});
        } else if (whole.isPresent()
                && probe.cached().contains(payloads.id(whole.get().file()))) {
            archive = whole.get().file();
        } else {
            throw new NoAgentException("it has no Java 17 to look with", true);
        }
        return node.exec(Output.inSh(Probe.CACHE + Probe.JAVA + "JAVA_HOME=$j exec sh \"$c/" + payloads.id(archive)
                + "/slotwarden-agent\" look"));
    }

    /** A {@link NodeTasks.Task}. */
    public String bringJava(Connection node, Consumer<String> progress) throws IOException {
        Probe probe = Probe.of(node);
        if (probe.java()) return "It has a Java of its own.";
        Payloads.WithJava archive = payloads.withJava(probe.processor())
                .orElseThrow(() -> new IOException("this console has no Java for " + probe.processor()
                        + "; from-source package makes one for its own processor"));
        if (probe.glibcMinor() < archive.glibcMinor())
            throw new IOException("our Java needs glibc 2." + archive.glibcMinor() + ", and the node has "
                    + (probe.glibcMinor() == 0 ? "none" : "2." + probe.glibcMinor())
                    + "; install its distribution's Java 17");
        upload(node, archive.file(), progress);
        return "Uploaded.";
    }

    /** Unpacks into a temporary directory and then renames, so that nobody runs a half-unpacked agent. */
    private void upload(Connection node, Path archive, Consumer<String> progress) throws IOException {
        String id = payloads.id(archive);
        uploads.acquireUninterruptibly();
        try {
            if (Probe.of(node).cached().contains(id)) return;
            Output unpacked = Upload.to(
                    node,
                    Probe.CACHE + "umask 077; mkdir -p \"$c\" && t=$(mktemp -d \"$c/.XXXXXX\") || exit; "
                            + "tar -xzf - -C \"$t\" --strip-components=1 --no-same-owner && mv -T \"$t\" \"$c/" + id
                            + "\"; rm -rf \"$t\"; [ -d \"$c/" + id + "\" ]",
                    archive,
                    progress,
                    "Unpacking");
            if (!unpacked.succeeded())
                throw new NoAgentException(
                        "it could not be put in the user's cache: "
                                + unpacked.ending().firstLine("the connection was lost"),
                        false);
        } finally {
            uploads.release();
        }
    }
}
