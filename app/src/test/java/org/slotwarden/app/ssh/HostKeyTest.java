package org.slotwarden.app.ssh;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotwarden.lab.Host;

@Timeout(120)
class HostKeyTest extends Site {
    @Test
    void aNewHostIsAskedAboutByItsFingerprintAndRememberedOnlyIfTrusted() throws IOException {
        configure("HashKnownHosts yes");
        Files.writeString(knownHosts, "garbage\n|1|not|base64! ssh-rsa AAAA\n# no newline at the end");
        assertRefused(node.fingerprint());
        operator.trusting = true;
        assertReached();
        assertReached();
        assertThat(operator.asked).containsExactly(node.fingerprint(), node.fingerprint());
        assertThat(Host.run("ssh-keygen", "-F", "[127.0.0.1]:" + node.port, "-f", knownHosts.toString()))
                .containsPattern("\\|1\\|\\S+ ssh-ed25519");
    }

    @Test
    void strictnessAndAliasesAreTheOperatorsOwn() throws IOException {
        operator.trusting = true;
        configure("HostKeyAlias rack\nStrictHostKeyChecking yes");
        assertRefused("StrictHostKeyChecking is on");
        configure("HostKeyAlias rack\nStrictHostKeyChecking accept-new");
        assertReached();
        assertThat(Files.readString(knownHosts)).contains("\nrack ssh-ed25519 ");
        assertThat(operator.asked).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ed25519", "rsa"})
    void aChangedHostKeyIsRefusedWithoutAQuestion(String type) throws IOException {
        operator.trusting = true;
        Sshd.newKey(node.directory.resolve("host"), type, "");
        node.restart("");
        assertRefused("has changed, to " + node.fingerprint());
        assertThat(operator.asked).isEmpty();
        Files.writeString(knownHosts, node.hostLine());
        assertReached();
    }

    @Test
    void aRevokedHostKeyIsRefusedThoughAnotherLineTrustsItAndCheckingIsOff() throws IOException {
        configure("StrictHostKeyChecking no");
        Files.writeString(
                knownHosts,
                "@revoked *\t " + Files.readString(node.directory.resolve("host.pub")),
                StandardOpenOption.APPEND);
        assertRefused("is revoked");
        configure("StrictHostKeyChecking no\nBindAddress 127.0.0.1");
        assertRefused("is revoked");
    }

    @Test
    void aKeyListedWithoutItsPortCounts() throws IOException {
        Files.writeString(knownHosts, node.hostLine().replaceFirst("\\S+", "127.0.0.1"));
        assertReached();
    }

    @Test
    void aListOfRevokedKeysIsSshsToCheck() throws IOException {
        configure("RevokedHostKeys " + bastion.directory.resolve("host.pub"));
        assertReached();
        configure("RevokedHostKeys " + node.directory.resolve("host.pub"));
        assertRefused("Host key verification failed");
    }

    private String certify(String hostType, String... options) throws IOException {
        Path authority = directory.resolve("ca");
        Sshd.newKey(authority, hostType, "");
        Sshd.newKey(node.directory.resolve("host"), hostType, "");
        List<String> command =
                new ArrayList<>(List.of("ssh-keygen", "-q", "-s", authority.toString(), "-I", "test", "-h"));
        command.addAll(List.of(options));
        command.add(node.directory.resolve("host.pub").toString());
        Host.run(30, command);
        node.restart("HostCertificate " + node.directory.resolve("host-cert.pub"));
        String line = Files.readString(Path.of(authority + ".pub"));
        Files.writeString(knownHosts, "@cert-authority * " + line);
        return line;
    }

    @ParameterizedTest
    @ValueSource(strings = {"ed25519", "rsa", "ecdsa"})
    void aHostCertificateCountsUntilItsAuthorityIsRevoked(String type) throws IOException {
        String authority = certify(type, "-n", "127.0.0.1");
        assertReached();
        assertThat(operator.asked).isEmpty();
        Files.writeString(knownHosts, "@cert-authority 127.*,!127.0.0.1 " + authority);
        assertRefused("is not in");
        Files.writeString(
                knownHosts,
                "@cert-authority * " + authority + "@revoked * "
                        + Files.readString(node.directory.resolve("host-cert.pub")));
        assertRefused("is revoked");
        Files.writeString(knownHosts, "@cert-authority * " + authority + "@revoked * " + authority);
        assertRefused("is revoked");
    }

    @ParameterizedTest
    @CsvSource({"-n,other.example.org,principals", "-V,20200101:20200102,valid before"})
    void aHostCertificateForAnotherNameOrTimeIsRefused(String option, String value, String cause) throws IOException {
        certify("ed25519", option, value);
        assertRefused(cause);
        Files.writeString(knownHosts, node.hostLine(), StandardOpenOption.APPEND);
        assertReached();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "KexAlgorithms diffie-hellman-group14-sha1",
                "Ciphers aes128-cbc",
                "Ciphers aes128-ctr\nMACs hmac-sha1"
            })
    void weakAlgorithmsAreOff(String weak) throws IOException {
        node.restart(weak);
        assertRefused("weak");
    }
}
