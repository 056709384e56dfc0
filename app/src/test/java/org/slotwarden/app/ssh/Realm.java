package org.slotwarden.app.ssh;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.slotwarden.lab.Await;
import org.slotwarden.lab.Host;

/** An MIT Kerberos realm on loopback, with this user and the host "localhost". */
final class Realm implements AutoCloseable {
    private final Path directory;
    private final Map<String, String> environment;
    private final Process kdc;

    Realm(Path directory, String cacheType) throws IOException {
        this.directory = directory;
        Path settings = Files.writeString(directory.resolve("krb5.conf"), """
        [libdefaults]
        default_realm = EXAMPLE.ORG
        dns_lookup_kdc = false
        dns_lookup_realm = false
        dns_canonicalize_hostname = false
        qualify_shortname = ""
        rdns = false
        [domain_realm]
        localhost = EXAMPLE.ORG
        [realms]
        EXAMPLE.ORG = {
          kdc = 127.0.0.1:%d
          kdc_listen = 127.0.0.1:%1$d
          kdc_tcp_listen = 127.0.0.1:%1$d
          database_name = %s/principals
          key_stash_file = %2$s/stash
        }
        """.formatted(Sshd.freePort(), directory));
        environment = Map.of(
                "KRB5_CONFIG",
                settings.toString(),
                "KRB5_KDC_PROFILE",
                settings.toString(),
                "KRB5_KTNAME",
                directory + "/keytab",
                "KRB5CCNAME",
                cacheType + directory + "/tickets",
                "KRB5RCACHETYPE",
                "none");
        run(
                "kdb5_util create -s -P master; for p in \"$0\" host/localhost; do kadmin.local addprinc -randkey \"$p\"; kadmin.local ktadd \"$p\"; done");
        ProcessBuilder builder = new ProcessBuilder("/usr/sbin/krb5kdc", "-n")
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("kdc.log").toFile());
        builder.environment().putAll(environment);
        kdc = builder.start();
    }

    Map<String, String> environment() {
        return environment;
    }

    void logIn() {
        Await.until(
                "the KDC",
                30,
                () -> Host.run("cat", directory.resolve("kdc.log").toString()).contains("starting"));
        run("kinit -k \"$0\"");
    }

    private void run(String script) {
        List<String> command = new ArrayList<>(List.of("env", "PATH=/usr/sbin:/usr/bin:/bin"));
        environment.forEach((name, value) -> command.add(name + "=" + value));
        command.addAll(List.of("sh", "-ec", script, System.getProperty("user.name")));
        Host.run(60, command);
    }

    @Override
    public void close() {
        kdc.destroyForcibly();
    }
}
