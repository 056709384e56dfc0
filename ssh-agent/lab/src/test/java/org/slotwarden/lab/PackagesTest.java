package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code from-source package} made, as the systems' own tools see it. */
@Tag("lab")
class PackagesTest {
    @TempDir
    Path temp;

    private static String sh(String script, Object... arguments) {
        return Host.run(
                900,
                Stream.concat(
                                Stream.of("bash", "-euo", "pipefail", "-c", script, "bash"),
                                Stream.of(arguments).map(Object::toString))
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"slotwarden-agent", "slotwarden"})
    void bothFormatsHaveTheSameFiles(String name) throws IOException {
        String deb = sh(
                "dpkg-deb -x \"$1\" \"$2\" && cd \"$2\" && find . -type f -printf '/%P %M ' -exec sh -c 'sha256sum <\"$0\" | cut -c1-64' {} \\; | sort",
                Host.built(name + "_.*\\.deb"), temp);
        String rpm = sh(
                "rpm -K --nosignature \"$1\" >&2 && rpm -qp --qf '[%{FILENAMES} %{FILEMODES:perms} %{FILEDIGESTS}\\n]' \"$1\" | grep ' -r' | sort",
                Host.built(name + "-\\d.*\\.rpm"));
        // The .deb has a copy of each licence that the runtime links to.
        assertThat(rpm.lines().filter(file -> !file.contains("/legal/")).toList())
                .anyMatch(file -> file.contains("/bin/" + name + " -rwxr-xr-x"))
                .isEqualTo(deb.lines().filter(file -> !file.contains("/legal/")).toList());
    }

    @Test
    void bothOfTheAgentsHaveTheSameScriptsAndKeepItsSettings() throws IOException {
        Path deb = Host.built("slotwarden-agent_.*\\.deb");
        Path rpm = Host.built("slotwarden-agent-.*\\.rpm");
        Map.of("postinst", "POSTIN", "prerm", "PREUN", "postrm", "POSTUN")
                .forEach((script, tag) -> assertThat(sh("rpm -qp --qf \"%{$2}\" \"$1\"", rpm, tag))
                        .contains("systemctl")
                        .isEqualTo(sh("dpkg-deb -I \"$1\" $2", deb, script)));
        assertThat(sh("rpm -qp --qf '[%{FILENAMES} %{FILEFLAGS:fflags}\\n]' \"$1\" | grep ' cn'", rpm))
                .isEqualTo(sh("dpkg-deb -I \"$1\" conffiles", deb) + " cn");
    }

    @ParameterizedTest
    @ValueSource(strings = {"slotwarden-agent", "slotwarden"})
    void thisCommitsPackagesUpgradeThoseOfTheCommitBeforeAndOfTheFirstRelease(String name) throws IOException {
        Path deb = Host.built(name + "_.*\\.deb");
        String version = sh("dpkg-deb -f \"$1\" Version", deb);
        assertThat(sh("rpm -qp --qf '%{VERSION}-%{RELEASE}' \"$1\"", Host.built(name + "-\\d.*\\.rpm")))
                .isEqualTo(version);
        String build =
                "cd \"$(dirname \"$1\")\"; echo $(TZ=UTC git log -1 --date=format-local:%Y%m%d%H%M%S --format=%cd $2).$(git rev-list --count $2)";
        String release = version.substring(0, version.indexOf('-') + 1);
        assertThat(version).isEqualTo(release + sh(build, deb, "HEAD"));
        for (String earlier : List.of(release + sh(build, deb, "HEAD~"), "0.1.0", "0.1.0-1")) {
            sh("dpkg --compare-versions \"$1\" lt \"$2\"", earlier, version);
            assertThat(sh("rpm --eval \"%{lua:print(rpm.vercmp('$1', '$2'))}\"", earlier, version))
                    .isEqualTo("-1");
        }
    }

    /** Debian's rpm runs the scripts as any other does. The root has no running systemd or Java, and its plug-ins need a mount point. */
    @Test
    void rpmInstallsUpgradesAndRemovesTheAgent() throws IOException {
        Path check = Files.writeString(temp.resolve("check"), """
cp "$(dirname "$0")/agent.rpm" "$1/tmp"
chroot "$1" sh -e >"$(dirname "$0")/steps" <<'STEPS'
state() { echo "$1: $(systemctl is-enabled slotwarden-agent 2>/dev/null || true)" $(ls /etc/condor/config.d; ls /var/lib/slotwarden); }
mkdir -p /etc/condor/config.d /var/lib/slotwarden
touch /etc/condor/config.d/99-slotwarden.conf /var/lib/slotwarden/journal.jsonl
rpm --noplugins -i --nodeps /tmp/agent.rpm; state installed
getent group slotwarden-admin | cut -d: -f1
systemctl --quiet disable slotwarden-agent
rpm --noplugins -U --nodeps --replacepkgs /tmp/agent.rpm; state upgraded
rpm --noplugins -e slotwarden-agent; state removed
find /usr /etc -name '*slotwarden*'
STEPS
""");
        Files.copy(Host.built("slotwarden-agent-.*\\.rpm"), temp.resolve("agent.rpm"));
        sh(
                "mmdebstrap --quiet --variant=minbase --include=rpm,systemd --customize-hook=\"bash '$1' \\\"\\$1\\\"\" trixie /dev/null",
                check);
        assertThat(Files.readAllLines(temp.resolve("steps")))
                .containsExactly(
                        "installed: enabled 99-slotwarden.conf journal.jsonl",
                        "slotwarden-admin",
                        "upgraded: disabled 99-slotwarden.conf journal.jsonl",
                        "removed: not-found journal.jsonl");
    }

    /** Only the package's own dependencies are installed, and the window opens on a display of its own. */
    @Test
    void theConsoleInstallsIntoACleanRootAndOpensTheDemo() throws IOException {
        Path check = Files.writeString(temp.resolve("check"), """
root=$1 out=$(dirname "$0")
cp "$XAUTHORITY" "$root/tmp/xauthority"
inside() { env -i PATH=/usr/sbin:/usr/bin HOME=/root DISPLAY="$DISPLAY" XAUTHORITY=/tmp/xauthority chroot "$root" "$@"; }
inside slotwarden --version >"$out/version"
inside sh -c 'echo "wn[1-2]" >/tmp/hosts; slotwarden hosts list --from /tmp/hosts' >"$out/hosts"
inside bash -c '. /usr/share/bash-completion/completions/slotwarden; complete -p slotwarden' >"$out/completion"
inside sh -c 'echo $$ >/tmp/pid; exec timeout 120 slotwarden' 2>"$out/errors" &
for _ in $(seq 90); do xwininfo -root -tree | grep 'Slotwarden: demo' >"$out/window" && break; sleep 1; done
sleep 10
kill "$(cat "$root/tmp/pid")" && echo running >"$out/state"
wait
""");
        sh(
                "cp \"$1\" \"$2/console.deb\" && chmod a+rX \"$2\" \"$2/console.deb\" && xvfb-run --auto-servernum mmdebstrap --quiet --variant=minbase --include=\"$2/console.deb\" --hook-dir=/usr/share/mmdebstrap/hooks/file-mirror-automount --customize-hook=\"bash '$3' \\\"\\$1\\\"\" trixie /dev/null",
                Host.built("slotwarden_.*\\.deb"),
                temp,
                check);
        assertThat(temp.resolve("version")).content().matches("slotwarden \\d[\\d.]+-\\d{14}\\.\\d+\n");
        assertThat(temp.resolve("hosts")).hasContent("wn1\nwn2");
        assertThat(temp.resolve("completion")).content().contains("_complete_slotwarden");
        assertThat(temp.resolve("errors")).content().doesNotContain("Exception", "Error");
        assertThat(temp.resolve("window")).content().contains("demo fleet");
        assertThat(temp.resolve("state")).hasContent("running");
    }
}
