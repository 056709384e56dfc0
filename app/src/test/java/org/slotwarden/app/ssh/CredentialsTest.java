package org.slotwarden.app.ssh;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.lab.Await;
import org.slotwarden.lab.Host;

@Timeout(120)
class CredentialsTest extends Site {
    @ParameterizedTest
    @ValueSource(strings = {"ed25519", "rsa", "ecdsa"})
    void aPassphraseIsAskedForUntilRightAndThenNeverAgain(String type) throws IOException {
        Files.writeString(node.directory.resolve("authorized"), "");
        node.authorize(key, type, "open sesame");
        if (type.equals("ecdsa")) Files.delete(Path.of(key + ".pub"));
        operator.answers.addAll(List.of("wrong", "open sesame"));
        AgentConnection.Route route = route();
        assertThat(List.of(reach(route, target("wn1")), reach(route, target("wn2"))))
                .containsOnly("wn001");
        assertThat(operator.asked).containsExactly("passphrase", "passphrase");
    }

    @Test
    void aKeyInSshAgentSparesThePassphraseOfTheFileUnlessIdentitiesOnlyIsOn() throws IOException {
        node.authorize(key, "ed25519", "locked");
        agentWith(node.authorize(directory.resolve("other"), "rsa", ""));
        assertReached();
        assertThat(operator.asked).isEmpty();
        configure("IdentitiesOnly yes");
        assertRefused("is locked");
    }

    @Test
    void theConfiguredKeyGoesFirstAmongMoreThanTheServerWouldTry() throws IOException {
        List<Path> keys = new ArrayList<>();
        for (int i = 0; i < 7; i++) {
            keys.add(directory.resolve("other" + i));
            Sshd.newKey(keys.get(i), "ed25519", "");
        }
        keys.add(key);
        agentWith(keys.toArray(Path[]::new));
        assertReached();
        Files.delete(Path.of(key + ".pub"));
        Files.delete(key);
        assertRefused("MaxAuthTries");
    }

    @Test
    void aKeyThatIsRefusedIsNotTriedAgainUntilTheOperatorSaysSo() throws IOException {
        Sshd.newKey(key, "ed25519", "locked, and not worth asking for");
        environment.put("SSH_AUTH_SOCK", "/no/such/agent");
        Fleet fleet = fleet(1);
        awaitAll(fleet, failsWith("no key was accepted"));
        Await.pause(2500);
        assertThat(node.logged("Connection from")).isOne();
        assertThat(operator.asked).isEmpty();
        node.authorize(key, "ed25519", "");
        fleet.connect("wn1");
        awaitAll(fleet, NodeState::connected);
    }

    @ParameterizedTest
    @CsvSource({"ed25519,false", "rsa,false", "ed25519,true", "rsa,true"})
    void aUserCertificateWorksFromAFileOrTheAgent(String type, boolean inAgent) throws IOException {
        Path authority = directory.resolve("ca");
        Sshd.newKey(authority, type, "");
        Sshd.newKey(key, type, "");
        Host.run(
                "ssh-keygen",
                "-q",
                "-s",
                authority.toString(),
                "-I",
                "test",
                "-n",
                System.getProperty("user.name"),
                key + ".pub");
        node.restart("TrustedUserCAKeys " + authority + ".pub");
        if (inAgent) {
            agentWith(key);
            for (String end : List.of("", ".pub", "-cert.pub")) Files.delete(Path.of(key + end));
        }
        assertReached();
        assertThat(node.logged("Accepted publickey .*-CERT")).isOne();
        if (inAgent) return;
        configure("IdentityFile " + Files.move(Path.of(key + "-cert.pub"), directory.resolve("signed-cert.pub")));
        assertReached();
    }

    @Test
    void aPasswordIsAskedForOnceThoughManyNodesWantOne() throws IOException {
        node.restartWithPassword("PasswordAuthentication yes\nAuthenticationMethods password", "s3cret");
        operator.answers.add("s3cret");
        assertReached();
        operator.answers.add("typo");
        Fleet fleet = fleet(5);
        awaitAll(fleet, one -> one.problem() != null);
        assertThat(operator.asked).containsExactly("Password:", "Password:");
        assertThat(node.logged("Failed password")).isOne();

        node.restart("");
        fleet.nodes().forEach(one -> fleet.connect(one.name()));
        awaitAll(fleet, NodeState::connected);
        assertThat(operator.asked).as("a key will do again").hasSize(2);
    }

    /** SoftHSM stands for the hardware. */
    @Test
    void aBastionsKeyInATokenIsUsedThroughSsh() throws IOException {
        Path pem = directory.resolve("token.pem");
        Host.run("ssh-keygen", "-q", "-t", "rsa", "-N", "", "-m", "PKCS8", "-f", pem.toString());
        Path settings = Files.writeString(
                directory.resolve("softhsm.conf"),
                "directories.tokendir = " + Files.createDirectory(directory.resolve("tokens")) + "\n");
        environment.put("SOFTHSM2_CONF", settings.toString());
        Host.run(
                "env",
                "SOFTHSM2_CONF=" + settings,
                "sh",
                "-ec",
                "softhsm2-util --init-token --free --label t --pin 1234 --so-pin 4321; softhsm2-util --import \"$0\" --token t --label k --id 01 --pin 1234",
                pem.toString());
        Files.copy(Path.of(pem + ".pub"), bastion.directory.resolve("authorized"), StandardCopyOption.REPLACE_EXISTING);
        configure("Host wn*\n ProxyJump bastion\nHost bastion\n PKCS11Provider "
                + Sshd.library("softhsm/libsofthsm2.so", "libsofthsm2.so"));
        operator.answers.add("1234");
        awaitAll(fleet(4), NodeState::connected);
        assertThat(operator.asked).singleElement().asString().contains("PIN");
        assertThat(bastion.logged("Accepted publickey")).isOne();
    }

    /** Java reads a FILE cache. A DIR cache stands for those that it cannot, such as KCM. */
    @ParameterizedTest
    @ValueSource(strings = {"FILE:", "DIR:"})
    void kerberosTicketsReachTheBastionAndTheNode(String cacheType) throws IOException {
        Realm realm = new Realm(Files.createDirectory(directory.resolve("k")), cacheType);
        started.add(realm);
        environment.putAll(realm.environment());
        for (Sshd server : List.of(node, bastion)) {
            server.environment.putAll(realm.environment());
            server.restart("GSSAPIAuthentication yes\nGSSAPIStrictAcceptorCheck no\nPubkeyAuthentication no");
        }
        Files.writeString(knownHosts, Files.readString(knownHosts).replace("127.0.0.1", "localhost"));
        configure("Host wn*\n ProxyJump bastion\nHost *\n HostName localhost\n GSSAPIAuthentication yes");
        assertThatThrownBy(this::assertReached).hasMessageContainingAll("bastion bastion", "kinit");
        realm.logIn();
        awaitAll(fleet(3), NodeState::connected);
        assertThat(node.logged("Accepted gssapi-with-mic")).isEqualTo(3);
        assertThat(bastion.logged("Accepted gssapi-with-mic")).isOne();
        assertThat(node.logged("Starting session"))
                .as("only ssh itself needs attach")
                .isEqualTo(cacheType.equals("FILE:") ? 0 : 3);
    }
}
