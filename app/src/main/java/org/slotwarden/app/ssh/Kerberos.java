package org.slotwarden.app.ssh;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import net.schmizz.sshj.userauth.method.AuthGssApiWithMic;
import net.schmizz.sshj.userauth.method.AuthMethod;
import org.jspecify.annotations.Nullable;

/** The operator's Kerberos tickets. Java can read tickets from a file, but not from KCM or a keyring. */
final class Kerberos {
    private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(20);
    private static final Pattern CACHE = Pattern.compile("(?m)^\\s*(?:Ticket|Credentials) cache: (.*)");

    private final Map<String, String> environment;
    private @Nullable String cache;
    private volatile long askedNanos = System.nanoTime() - FRESH_NANOS;

    Kerberos(Map<String, String> environment) {
        this.environment = environment;
    }

    /** The name of the ticket cache, such as "KCM:1000"; null if there are no valid tickets. */
    synchronized @Nullable String cache() {
        if (System.nanoTime() - askedNanos < FRESH_NANOS) return cache;
        askedNanos = System.nanoTime();
        cache = null;
        try {
            Matcher named = CACHE.matcher(
                    Output.of(new ProcessPipe(List.of("sh", "-c", "klist -s && LC_ALL=C klist"), environment), 10)
                            .text());
            if (named.find()) cache = named.group(1).strip();
        } catch (IOException e) {
            // If klist cannot be run, assume that there are no tickets.
        }
        return cache;
    }

    void forget() {
        askedNanos = System.nanoTime() - FRESH_NANOS;
    }

    Optional<AuthMethod> method() {
        String place = cache();
        if (place == null || !place.startsWith("FILE:")) return Optional.empty();
        String settings = environment.get("KRB5_CONFIG");
        if (settings != null) System.setProperty("java.security.krb5.conf", settings);
        try {
            LoginContext login = new LoginContext("ssh", null, null, new javax.security.auth.login.Configuration() {
                @Override
                public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
                    return new AppConfigurationEntry[] {
                        new AppConfigurationEntry(
                                "com.sun.security.auth.module.Krb5LoginModule",
                                AppConfigurationEntry.LoginModuleControlFlag.REQUIRED,
                                Map.of(
                                        "useTicketCache",
                                        "true",
                                        "ticketCache",
                                        place.substring("FILE:".length()),
                                        "doNotPrompt",
                                        "true",
                                        "refreshKrb5Config",
                                        "true"))
                    };
                }
            });
            login.login();
            return Optional.of(new AuthGssApiWithMic(login, List.of(new org.ietf.jgss.Oid("1.2.840.113554.1.2.2"))));
        } catch (LoginException | org.ietf.jgss.GSSException e) {
            return Optional.empty();
        }
    }
}
