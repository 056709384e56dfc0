package org.slotwarden.app.deploy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.slotwarden.app.ssh.Connection;
import org.slotwarden.app.ssh.Output;

/** Installs or upgrades the agent with the node's package manager, which also installs Java and refuses a downgrade. */
public record Installer(Payloads payloads) implements NodeTasks.Task {
    @Override
    public String run(Connection node, Consumer<String> progress) throws IOException {
        Probe probe = Probe.of(node);
        boolean apt = probe.tools().contains("apt-get");
        if (!apt && !probe.tools().contains("dnf")) throw new IOException("it has neither apt-get nor dnf");
        String type = apt ? "deb" : "rpm";
        Path file = payloads.installer(type)
                .orElseThrow(() -> new IOException("this console has no ." + type + " of the agent"));
        String asRoot = probe.root() ? "" : "sudo -n ";
        if (!probe.root()) {
            Output sudo = Output.of(node.exec("sudo -n true"), 60);
            if (!sudo.succeeded())
                throw new IOException("that takes root, or sudo without a password: "
                        + sudo.ending().lastLine());
        }
        String manager = apt
                ? "env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 apt-get install -y -q --no-remove --no-install-recommends -o DPkg::Lock::Timeout=120 -o Dpkg::Options::=--force-confold"
                : "dnf $(rpm -q slotwarden-agent >/dev/null && echo upgrade || echo install) -y -q";
        // The package manager writes to a file, so that a lost connection cannot interrupt the installation.
        Upload.to(
                        node,
                        "t=$(mktemp -d) || exit; f=$t/slotwarden-agent." + type
                                + "; cat >\"$f\" && [ $(wc -c <\"$f\") = " + Files.size(file) + " ] && " + asRoot
                                + manager
                                + " \"$f\" >\"$t/log\" 2>&1 </dev/null; s=$?; e=$(grep -iE \"^(E|error|dpkg):|depends:\" \"$t/log\" | head -n 3); [ -n \"$e\" ] || e=$(tail -n 1 \"$t/log\"); rm -rf \"$t\"; echo $e >&2; exit $s",
                        file,
                        progress,
                        "Installing")
                .orThrow("the package manager");
        String version = Output.of(node.exec("slotwarden-agent --version"), 120)
                .orThrow("the new agent")
                .text()
                .strip()
                .lines()
                .reduce((first, last) -> last)
                .orElse("It");
        if (probe.root()) return version + " is installed.";
        // The package's groups start empty, so add the user, who would otherwise no longer be able to watch the node.
        Output.of(
                        node.exec(Output.inSh(
                                "id -Gn | grep -qw slotwarden || sudo -n gpasswd -a \"$(id -un)\" slotwarden")),
                        60)
                .orThrow("it is installed, but joining its group");
        return version + " is installed. You may watch it; changes take --sudo, or the group slotwarden-admin.";
    }
}
