package org.slotwarden.app.ssh;

import static java.util.stream.Collectors.toCollection;

import com.hierynomus.sshj.key.KeyAlgorithm;
import com.hierynomus.sshj.key.KeyAlgorithms;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import net.schmizz.keepalive.KeepAliveProvider;
import net.schmizz.sshj.Config;
import net.schmizz.sshj.DefaultConfig;
import net.schmizz.sshj.common.Factory;
import net.schmizz.sshj.common.KeyType;
import net.schmizz.sshj.signature.SignatureRSA;

/** sshj's configuration, without SHA-1, DSA, CBC or small groups. */
final class Algorithms {
    /** Shared by all clients, because building a Config tries every cipher. */
    static final Config CONFIG = config();

    private Algorithms() {}

    private static Config config() {
        DefaultConfig config = new DefaultConfig();
        config.setKeyExchangeFactories(only(
                config.getKeyExchangeFactories(),
                "curve25519-.*|ecdh-.*|diffie-hellman-group(14-sha256|1[68]-sha512|-exchange-sha256)|ext-info-c"));
        config.setCipherFactories(only(config.getCipherFactories(), "chacha20-.*|aes\\d+-(ctr|gcm.*)"));
        config.setMACFactories(only(config.getMACFactories(), "hmac-sha2-.*"));
        List<Factory.Named<KeyAlgorithm>> keys = only(config.getKeyAlgorithms(), "ssh-ed25519.*|ecdsa-.*|rsa-sha2-.*");
        keys.add(
                0,
                new KeyAlgorithms.Factory(
                        "rsa-sha2-512-cert-v01@openssh.com", new SignatureRSA.FactoryRSASHA512(), KeyType.RSA_CERT));
        keys.sort(Comparator.comparing(
                        (Factory.Named<KeyAlgorithm> key) -> !key.getName().contains("-cert-"))
                .thenComparing(key -> key.getName().startsWith("rsa")));
        config.setKeyAlgorithms(keys);
        // sshj's check ignores HostKeyAlias, and refuses an invalid certificate even if known_hosts has its key.
        config.setVerifyHostKeyCertificates(false);
        config.setKeepAliveProvider(KeepAliveProvider.KEEP_ALIVE);
        return config;
    }

    private static <T> List<Factory.Named<T>> only(List<Factory.Named<T>> all, String names) {
        return all.stream().filter(one -> one.getName().matches(names)).collect(toCollection(ArrayList::new));
    }
}
