package org.slotwarden.app.ssh;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Handles logins that need a person. Merely starting such a login can ring a phone or count towards a lockout, so before logging in
 * to the same host again, the operator must answer the host's first prompt from last time. Answers are not remembered.
 */
final class Challenges {
    private static final long ATTENDED_NANOS = TimeUnit.SECONDS.toNanos(15);

    private final Prompter prompter;
    private volatile long attendedUntilNanos = System.nanoTime();
    private final Map<String, Prompter.Challenge> firstAsked = new ConcurrentHashMap<>();
    private final Semaphore turn = new Semaphore(1, true);

    /** Set once a prompt for one node is declined or answered wrongly, so that a thousand other nodes do not each prompt. */
    private volatile boolean nodesDeclined;

    Challenges(Prompter prompter) {
        this.prompter = prompter;
    }

    /** The operator is present and keys may work now, so for a short time logins start without prompting in advance. */
    void askAgain() {
        nodesDeclined = false;
        attendedUntilNanos = System.nanoTime() + ATTENDED_NANOS;
    }

    boolean waitsForPerson(HostConfig config) {
        return firstAsked.containsKey(config.key()) && System.nanoTime() - attendedUntilNanos >= 0;
    }

    Attempt begin(HostConfig config, boolean shared) throws RefusedException {
        Attempt attempt = new Attempt(config, shared);
        Prompter.Challenge last = firstAsked.get(config.key());
        if (last == null || !waitsForPerson(config)) return attempt;
        attempt.takeTurn();
        attempt.earlyAnswers =
                attempt.ask(new Prompter.Challenge(config.login(), last.instruction(), last.questions(), true));
        attempt.earlyQuestions = last.questions();
        if (attempt.earlyAnswers != null) return attempt;
        attempt.close();
        throw attempt.refusal();
    }

    /** One login. From {@link #takeTurn} until {@link #close}, no other attempt may prompt the operator. */
    final class Attempt implements AutoCloseable {
        private final HostConfig config;
        private final boolean shared;
        private volatile @Nullable List<String> earlyAnswers;
        private volatile List<Prompter.Question> earlyQuestions = List.of();
        private volatile boolean hasTurn;
        private volatile boolean asked;
        private volatile boolean neededPerson;
        private volatile boolean declined;

        private Attempt(HostConfig config, boolean shared) {
            this.config = config;
            this.shared = shared;
        }

        /** Waits for the turn to prompt. The wait is bounded, because each holder's prompt and login have timeouts. */
        void takeTurn() throws RefusedException {
            if (!hasTurn) turn.acquireUninterruptibly();
            hasTurn = true;
            if (!shared && nodesDeclined) {
                close();
                throw new RefusedException(
                        "it wants a password, and that was declined or wrong on another node. Put a key on it, or choose Reconnect now");
            }
        }

        /** Remembers that logins to this host need a person. */
        void needsPerson() {
            neededPerson = true;
            firstAsked.putIfAbsent(config.key(), new Prompter.Challenge("", "", List.of(), false));
        }

        /** Null if the operator declines. */
        @Nullable
        List<String> answer(String instruction, List<Prompter.Question> questions) {
            if (questions.isEmpty()) return List.of();
            Prompter.Challenge challenge = new Prompter.Challenge(config.login(), instruction, questions, false);
            if (!asked) firstAsked.put(config.key(), challenge);
            asked = true;
            List<String> ready = earlyAnswers;
            earlyAnswers = null;
            return ready != null && questions.equals(earlyQuestions) ? ready : ask(challenge);
        }

        private @Nullable List<String> ask(Prompter.Challenge challenge) {
            List<String> answers = config.on("batchmode", false) ? null : prompter.answer(challenge);
            declined = answers == null;
            return answers;
        }

        void loggedIn() {
            if (!asked && !neededPerson) firstAsked.remove(config.key());
        }

        boolean asked() {
            return asked;
        }

        boolean declined() {
            return declined;
        }

        RefusedException refusal() {
            if (!shared) nodesDeclined = true;
            return new RefusedException("the login as " + config.user()
                    + (declined ? " asks a question that was not answered" : " was not accepted")
                    + ". It is tried again only when you reconnect");
        }

        @Override
        public void close() {
            earlyAnswers = null;
            if (hasTurn) turn.release();
            hasTurn = false;
        }
    }
}
