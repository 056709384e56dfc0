package org.slotwarden.daemon.enforce;

import java.io.IOException;
import java.util.function.Consumer;
import org.slotwarden.core.enforce.Input;
import org.slotwarden.daemon.act.JobEnder;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.runtime.Trigger;
import org.slotwarden.protocol.text.Causes;

/** Asks the startd which jobs tolerate parking or a requeue, and which it is evicting. Queries are rate-limited. */
final class JobReader {
    private static final long SPACING_MILLIS = 2000;

    private final JobEnder ender;
    private final Scheduler clock;
    private final Consumer<Input> answers;
    private final Trigger read;
    private volatile long dueMillis;
    private boolean failing;

    /** @param answers takes an input from any thread */
    JobReader(JobEnder ender, Scheduler scheduler, Consumer<Input> answers) {
        this.ender = ender;
        this.answers = answers;
        clock = scheduler;
        read = new Trigger(scheduler.lane("ads"), this::read);
    }

    void ask() {
        read.pullAfter(Math.max(0, dueMillis - clock.steadyMillis()));
    }

    private void read() {
        if (clock.steadyMillis() < dueMillis) return;
        try {
            answers.accept(ender.jobs());
            failing = false;
        } catch (IOException e) {
            if (!failing) Log.warn("cannot read the running jobs' ads: " + Causes.of(e));
            failing = true;
        }
        dueMillis = clock.steadyMillis() + (failing ? 5 : 1) * SPACING_MILLIS;
    }
}
