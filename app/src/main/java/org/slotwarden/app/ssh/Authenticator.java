package org.slotwarden.app.ssh;

import java.io.IOException;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import net.schmizz.sshj.Service;
import net.schmizz.sshj.userauth.UserAuth;
import net.schmizz.sshj.userauth.UserAuthException;
import net.schmizz.sshj.userauth.method.AuthMethod;
import net.schmizz.sshj.userauth.method.AuthNone;
import net.schmizz.sshj.userauth.method.AuthPassword;
import net.schmizz.sshj.userauth.password.PasswordUtils;
import org.slotwarden.protocol.text.Causes;

/** Logs in on one connection: first with the methods that need no input, then by prompting the operator, once. */
final class Authenticator {
    /** What the caller must do next. */
    enum Outcome {
        LOGGED_IN,
        UNLOCK_A_KEY,
        USE_SSH
    }

    /** sshd's own limit is two minutes, and a person may be fetching their phone. */
    private static final int PERSON_MILLIS = 150_000;

    private static final String GSSAPI = "gssapi-with-mic";

    private final LibraryConnection connection;
    private final HostConfig config;
    private final Identities identities;
    private final Kerberos kerberos;
    private final KeyFiles keys;
    private final Challenges.Attempt attempt;
    private final UserAuth service;

    Authenticator(
            LibraryConnection connection,
            HostConfig config,
            Identities identities,
            Kerberos kerberos,
            KeyFiles keys,
            Challenges.Attempt attempt) {
        this.connection = connection;
        this.config = config;
        this.identities = identities;
        this.kerberos = kerberos;
        this.keys = keys;
        this.attempt = attempt;
        service = connection.client().getUserAuth();
    }

    /**
     * @param mayAsk whether a password may go to this host
     * @param waitsForPerson called before the operator is prompted
     */
    Outcome run(boolean mayAsk, Runnable waitsForPerson) throws IOException {
        if (offer(new AuthNone(), LibraryConnection.TIMEOUT_MILLIS)) return Outcome.LOGGED_IN;
        Iterator<KeyAuth> offers = identities.offers().iterator();
        Set<String> tried = new HashSet<>();
        // Partial success of a method changes which methods the server allows.
        while (connection.alive()) {
            AuthMethod method;
            if (allowed(GSSAPI, "gssapiauthentication", false) && tried.add(GSSAPI)) {
                method = kerberos.method().orElse(null);
                if (method != null && offer(method, LibraryConnection.TIMEOUT_MILLIS)) return Outcome.LOGGED_IN;
            } else if (allowed("publickey", "pubkeyauthentication", true) && offers.hasNext()) {
                if (offer(offers.next(), PERSON_MILLIS)) return Outcome.LOGGED_IN;
            } else if (allowed("publickey", "pubkeyauthentication", true)
                    && identities.locked().stream().anyMatch(keys::mayAsk)) {
                return Outcome.UNLOCK_A_KEY;
            } else if (!attempt.asked() && sshCouldDoMore()) {
                return Outcome.USE_SSH;
            } else if (mayAsk
                    && allowed(ChallengeAuth.NAME, "kbdinteractiveauthentication", true)
                    && tried.add(ChallengeAuth.NAME)) {
                waitsForPerson.run();
                attempt.takeTurn();
                // A push notification to a phone needs a person, although the server asks no question.
                attempt.needsPerson();
                if (offer(new ChallengeAuth(attempt), PERSON_MILLIS)) return Outcome.LOGGED_IN;
                if (attempt.declined()
                        || (attempt.asked() && service.getAllowedMethods().contains(ChallengeAuth.NAME)))
                    throw attempt.refusal();
            } else if (mayAsk && allowed("password", "passwordauthentication", true) && tried.add("password")) {
                waitsForPerson.run();
                attempt.takeTurn();
                List<String> typed = attempt.answer("", List.of(new Prompter.Question("Password:", true)));
                if (typed != null
                        && offer(
                                new AuthPassword(
                                        PasswordUtils.createOneOff(typed.get(0).toCharArray())),
                                PERSON_MILLIS)) return Outcome.LOGGED_IN;
                if (typed == null || service.getAllowedMethods().contains("password")) throw attempt.refusal();
            } else {
                throw noKey();
            }
        }
        throw new IOException("the connection was lost during the login");
    }

    private boolean allowed(String method, String keyword, boolean standard) {
        String preferred = config.get("preferredauthentications");
        return service.getAllowedMethods().contains(method)
                && config.on(keyword, standard)
                && (preferred == null || List.of(preferred.split(",", -1)).contains(method));
    }

    private boolean sshCouldDoMore() {
        return (allowed("publickey", "pubkeyauthentication", true) && identities.beyondUs())
                || (allowed(GSSAPI, "gssapiauthentication", false) && kerberos.cache() != null)
                || allowed("hostbased", "hostbasedauthentication", false)
                || SystemConnection.hasMaster(config);
    }

    private boolean offer(AuthMethod method, int timeoutMillis) throws IOException {
        try {
            return service.authenticate(
                    config.user(), (Service) connection.client().getConnection(), method, timeoutMillis);
        } catch (IOException e) {
            if (Causes.of(e).contains("Too many authentication failures"))
                throw new RefusedException(
                        "no key was accepted for " + config.user()
                                + " within the server's MaxAuthTries. Name the right one with -i, or with IdentityFile and IdentitiesOnly");
            if (e.getCause() instanceof TimeoutException)
                throw new IOException("sshd did not answer during the login; the host may be overloaded or hung", e);
            if (e instanceof UserAuthException && connection.alive()) return false;
            throw new IOException("the connection was lost during the login: " + Causes.of(e), e);
        }
    }

    private RefusedException noKey() {
        return new RefusedException("no key was accepted for " + config.user()
                + identities.locked().stream()
                        .findFirst()
                        .map(file -> "; " + file + " is locked or is no private key")
                        .orElse("")
                + ". Load one with ssh-add, or name one with -i"
                + (!service.getAllowedMethods().contains(GSSAPI)
                        ? ""
                        : config.on("gssapiauthentication", false)
                                ? "; for Kerberos, run kinit"
                                : "; for Kerberos, set GSSAPIAuthentication yes"));
    }
}
